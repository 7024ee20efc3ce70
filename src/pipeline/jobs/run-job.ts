import { refreshInstructions } from '../../config/agent-files/refresh.ts';
import { loadProject } from '../../config/load-project.ts';
import { makePlan } from '../../config/make-plan.ts';
import { locateProject } from '../../config/project.ts';
import { chooseVisual } from '../../config/user-settings.ts';
import { projectEnvironment } from '../../config/variables.ts';
import type { Context } from '../../core/context.ts';
import { DefectError } from '../../core/defect.ts';
import type { PinnedInputs } from '../../core/order.ts';
import type { RunRequest } from '../../core/request.ts';
import { SavedLogins } from '../../store/logins.ts';
import { Exploration } from '../assist/exploration.ts';
import { runOnOneTarget } from '../one-target.ts';
import type { Job } from '../pipeline.ts';
import { flowsIn } from '../plans.ts';

const hasOwnUrl = ({ url, baseUrl }: RunRequest): boolean => Boolean(url ?? baseUrl);

export async function pinRun(request: RunRequest, context: Context): Promise<PinnedInputs> {
  const { config, warnings, env } = await loadProject(context, request.config, { optional: hasOwnUrl(request) });
  for (const text of warnings) context.emit({ type: 'warning', text });
  return { config, warnings, visual: await chooseVisual(request, config, env) };
}

export async function runJob(
  request: RunRequest,
  { config, warnings, visual }: PinnedInputs,
  context: Context,
): Promise<Job> {
  const project = await locateProject(context.cwd, request.config);
  const env = await projectEnvironment(project, context.env);
  const runbook = hasOwnUrl(request) ? undefined : config.runbook;
  if (runbook?.modality === 'native') {
    const { nativeJob } = await import('../native/one-window.ts');
    return nativeJob({ project, env, request, config, warnings, visual });
  }
  const explores = (request.mode ?? config.mode) === 'exploratory';
  if (request.saveFlow && !explores) {
    throw new DefectError(
      'invalid_arguments',
      '--save-flow stores the path of an exploration.',
      'Add --mode exploratory.',
    );
  }
  const exploration = explores ? new Exploration(project, config, request, env) : undefined;
  const plan = exploration?.plan ?? makePlan(project, config, request, env);
  plan.warnings.unshift(...warnings);

  if (request.freshState) {
    const logins = new SavedLogins(project.workDir);
    const used = flowsIn(plan).flatMap(({ useState }) => useState ?? []);
    await Promise.all(used.map((name) => logins.remove(name)));
  }
  await refreshInstructions(project, context.env);
  const guard = {
    policy: request.sourcePolicy ?? config.sourceCodePolicy ?? 'warn',
    reset: request.resetBaseline ?? false,
    outputs: request.junit ? [request.junit] : [],
  };
  const { criteria, write, repeat: rounds = 1 } = request;
  const target = { plan, guard, config, env, exploration, mayStart: !hasOwnUrl(request), criteria, write };
  return {
    kind: 'run',
    project,
    plan,
    visual,
    request,
    rounds,
    execute: (runner) => runOnOneTarget(runner, target),
  };
}
