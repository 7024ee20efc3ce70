import type { Project } from '../../config/project.ts';
import type { Environment } from '../../core/context.ts';
import { DefectError } from '../../core/defect.ts';
import type { PinnedInputs } from '../../core/order.ts';
import type { RunRequest } from '../../core/request.ts';
import { judgeAllCriteria } from '../assist/criteria.ts';
import { ModelAccess } from '../assist/model-access.ts';
import { findingsOf } from '../findings.ts';
import type { Job } from '../pipeline.ts';
import { serveInPlace } from '../runbook/serve-in-place.ts';
import type { JobSteps, Runner } from '../runner.ts';
import { checksSomething, Planner } from '../verify/plan/planner.ts';
import { addHeadCells, exitFinding, photographWindow } from './cells.ts';

/** What `run` does for a native app: it starts the working folder, and looks at the window once. */
export function nativeJob({
  project,
  env,
  request,
  config,
  warnings,
  visual,
}: PinnedInputs & { project: Project; env: Environment; request: RunRequest }): Job {
  if (request.repeat || (request.mode ?? config.mode) === 'exploratory') {
    const hint = 'Leave --repeat and the exploratory mode out.';
    throw new DefectError('not_testable', 'A native window is only observed, and only once.', hint);
  }
  const planner = new Planner(project, {}, env);
  const flows = checksSomething(config) || request.flow ? planner.plan(config, request.flow) : undefined;
  const plan = {
    ...(flows ?? planner.routes(config, ['/'])),
    baseUrl: '',
    task: request.task ?? 'the window',
    warnings,
  };
  async function* execute(runner: Runner): JobSteps {
    await using app = await serveInPlace(runner.services, project, config);
    if (!app) throw new DefectError('no_runbook', 'The run-book is not proven.', 'Run `looksee setup`.');
    const head = await photographWindow(runner, app, 'head');
    yield { findings: head ? addHeadCells(runner, flows, head).flatMap(findingsOf) : [exitFinding(app)] };
    yield* judgeAllCriteria(new ModelAccess(runner, config, env), request.criteria);
  }
  return { kind: 'run', project, plan, visual, request, rounds: 1, isNative: true, execute };
}
