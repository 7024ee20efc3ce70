import { refreshInstructions } from '../config/agent-files/refresh.ts';
import { makePlan } from '../config/make-plan.ts';
import { runRequestSchema } from '../core/request.ts';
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
    const plan = makePlan(project, config, request, env);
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
    const target = { plan, guard, config: hasOwnUrl ? undefined : config };
    const conduct = (runner: Runner) => conductOnOneTarget(runner, target);
    const run = await runPipeline({ kind: 'run', project, plan, rounds: request.repeat ?? 1, conduct }, services);
    return deliver(run, project, services, request.junit);
  },
});
