import { refreshInstructions } from '../config/agent-files/refresh.ts';
import { makePlan } from '../config/make-plan.ts';
import { chooseVisual } from '../config/user-settings.ts';
import { DefectError } from '../core/defect.ts';
import { runRequestSchema } from '../core/request.ts';
import { Exploration } from '../pipeline/assist/exploration.ts';
import { conductOnOneTarget } from '../pipeline/one-target.ts';
import { runPipeline } from '../pipeline/pipeline.ts';
import type { Runner } from '../pipeline/runner.ts';
import { SavedLogins } from '../store/logins.ts';
import { loadProject } from './load-project.ts';
import { defineOperation } from './operation.ts';
import { deliver, type StoredRun } from './stored-run.ts';

export const runOperation = defineOperation({
  name: 'run',
  description: 'Play the flows against the running app, and give the verdict with its cause.',
  input: runRequestSchema,
  async handler(request, services): Promise<StoredRun> {
    const hasOwnUrl = Boolean(request.url ?? request.baseUrl);
    const { project, config, warnings, env } = await loadProject(services, request.config, { optional: hasOwnUrl });
    for (const text of warnings) services.emit({ type: 'warning', text });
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
    const visual = await chooseVisual(request, config, env);
    plan.warnings.unshift(...warnings);

    if (request.freshState) {
      const logins = new SavedLogins(project.workDir);
      const used = plan.chains.flatMap(({ cells }) => cells.flatMap(({ flow }) => flow.useState ?? []));
      await Promise.all(used.map((name) => logins.remove(name)));
    }
    await refreshInstructions(project, services.env);
    const guard = {
      policy: request.sourcePolicy ?? config.sourceCodePolicy ?? 'warn',
      reset: request.resetBaseline ?? false,
      outputs: request.junit ? [request.junit] : [],
    };
    const target = {
      plan,
      guard,
      config,
      env,
      exploration,
      mayStart: !hasOwnUrl,
      criteria: request.criteria,
      write: request.write,
    };
    const conduct = (runner: Runner) => conductOnOneTarget(runner, target);
    const run = await runPipeline(
      { kind: 'run', project, plan, visual, rounds: request.repeat ?? 1, conduct },
      services,
    );
    return deliver(run, project, services, request.junit);
  },
});
