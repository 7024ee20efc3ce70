import { retarget } from '../config/retarget.ts';
import type { Config } from '../core/config.ts';
import type { Plan } from '../core/plan.ts';
import { isRefused } from '../host/answers.ts';
import { loginsAt } from './logins.ts';
import { findingsOf } from './rule.ts';
import type { Pass, Runner } from './runner.ts';
import type { GuardOptions } from './source-guard.ts';
import { readWorkingTree } from './working-tree.ts';

export interface OneTarget extends Pick<Pass, 'inspect'> {
  plan: Plan;
  /** With it, the app is started by its run-book if nothing answers at `baseUrl`. */
  config?: Config;
  /** Without it, the run neither reads the working tree nor guards it. */
  guard?: GuardOptions;
}

async function playAll(runner: Runner, { plan, config, inspect }: OneTarget): Promise<void> {
  const { run, services, project } = runner;
  const isDown = config && (await isRefused(plan.baseUrl));
  await using app = isDown
    ? await (await import('./deployments.ts')).serveInPlace(services, project, config)
    : undefined;
  const served = app ? retarget(plan, app.url) : plan;
  const logins = app && loginsAt(project, plan.baseUrl, app.url, { keep: true });
  runner.record(await runner.play(served, { rounds: run.rounds, inspect, logins }));
}

/** Checks one app: what `run` and `look` do. */
export async function conductOnOneTarget(runner: Runner, target: OneTarget): Promise<void> {
  const { run, services, project } = runner;
  const cells = runner.promise(target.plan);
  const [played, read] = await Promise.allSettled([
    playAll(runner, target),
    target.guard && readWorkingTree(services, project, target.guard),
  ]);
  const { tree, changes, finding } = (read.status === 'fulfilled' && read.value) || {};
  Object.assign(run, { tree, sourceChanges: changes });
  run.findings.push(...cells.flatMap(findingsOf), ...(finding ? [finding] : []));
  for (const outcome of [played, read]) if (outcome.status === 'rejected') throw outcome.reason;
}
