import { summarizeFailures } from '../ai/summary.ts';
import { NO_ADDRESS } from '../config/address.ts';
import { retarget } from '../config/retarget.ts';
import type { Config } from '../core/config.ts';
import type { Environment } from '../core/context.ts';
import { DefectError } from '../core/defect.ts';
import type { Plan } from '../core/plan.ts';
import type { RunRequest } from '../core/request.ts';
import { isRefused } from '../host/answers.ts';
import { judgeAllCriteria } from './assist/criteria.ts';
import type { Exploration } from './assist/exploration.ts';
import { healerFor } from './assist/healer.ts';
import { settleHealings } from './assist/healing-edits.ts';
import { ModelAccess } from './assist/model-access.ts';
import { loginsAt } from './logins.ts';
import { findingsOf } from './rule.ts';
import type { PlanOptions, Runner } from './runner.ts';
import type { GuardOptions } from './source-guard.ts';
import { readWorkingTree } from './working-tree.ts';

export interface OneTarget extends Pick<PlanOptions, 'inspect'>, Pick<RunRequest, 'criteria' | 'write'> {
  plan: Plan;
  config: Config;
  env: Environment;
  /** Whether the app is started by its run-book if nothing answers at `baseUrl`. */
  mayStart: boolean;
  /** Without it, the run neither reads the working tree nor guards it. */
  guard?: GuardOptions;
  exploration?: Exploration;
}

async function playAll(modelAccess: ModelAccess, target: OneTarget): Promise<void> {
  const { plan, config, inspect, exploration } = target;
  const { runner } = modelAccess;
  const { run, services, project } = runner;
  const hasNoAddress = plan.baseUrl === NO_ADDRESS;
  const isDown = hasNoAddress || (target.mayStart && (await isRefused(plan.baseUrl)));
  await using app = isDown
    ? await (await import('./runbook/serve-in-place.ts')).serveInPlace(services, project, config)
    : undefined;
  if (hasNoAddress) {
    if (!app) throw new DefectError('no_runbook', 'The run-book is not proven.', 'Run `looksee setup`, or pass --url.');
    run.url = app.url;
  }
  const logins = app && loginsAt(project, plan.baseUrl, app.url, { keep: true });
  const served = (one: Plan) => (app ? retarget(one, app) : one);
  const isJudged = run.visual?.enabled && (target.criteria?.length || run.cells.some(({ criteria }) => criteria));
  const pass: PlanOptions = {
    rounds: run.rounds,
    inspect,
    logins,
    camera: isJudged ? {} : undefined,
    healer: healerFor(modelAccess, config),
    explorer: exploration?.explorer(modelAccess, served(plan).baseUrl),
  };
  runner.record(await runner.play(served(plan), pass));
  await exploration?.save(modelAccess, async (path, more) => {
    const captures = await runner.play(served(path), { logins, ...more });
    return captures.length > 0 && captures.every(([, { outcome }]) => outcome === 'passed');
  });
}

/** Outside strict mode, a model that is there says what it makes of a red run. */
async function summarize(modelAccess: ModelAccess, { mode, chains }: Plan): Promise<void> {
  const { run } = modelAccess.runner;
  const failures = run.findings.filter(({ blocking, flow }) => blocking && flow);
  const isStrict = mode === 'strict' && !chains.some(({ cells }) => cells.some(({ flow }) => flow.heals));
  if (isStrict || failures.length === 0 || !modelAccess.hasModel) return;
  run.aiSummary = await modelAccess.attempt((model) => summarizeFailures(model, failures));
}

/** Checks one app: what `run` and `look` do. */
export async function runOnOneTarget(runner: Runner, target: OneTarget): Promise<void> {
  const { run, services, project } = runner;
  const { plan, config, env, guard } = target;
  const modelAccess = new ModelAccess(runner, config, env);
  const cells = runner.addCells(plan);
  const [played, read] = await Promise.allSettled([
    playAll(modelAccess, target),
    guard && readWorkingTree(services, project, guard),
  ]);
  const { tree, changes, finding } = (read.status === 'fulfilled' && read.value) || {};
  Object.assign(run, { tree, sourceChanges: changes });
  run.findings.push(...cells.flatMap(findingsOf));
  try {
    for (const outcome of [played, read]) if (outcome.status === 'rejected') throw outcome.reason;
    await settleHealings(runner, plan, config, target.write ?? false);
    await judgeAllCriteria(modelAccess, target.criteria);
    await summarize(modelAccess, plan);
  } finally {
    if (finding) run.findings.push(finding);
  }
}
