import path from 'node:path';
import { refreshInstructions } from '../config/agent-files/refresh.ts';
import { makePlan } from '../config/make-plan.ts';
import { DefectError } from '../core/defect.ts';
import { runRequestSchema } from '../core/request.ts';
import type { Run } from '../core/run.ts';
import { executableCommand } from '../host/executable-command.ts';
import { writeWhole } from '../host/files.ts';
import { runPipeline } from '../pipeline/pipeline.ts';
import { junitReport } from '../store/junit.ts';
import { SavedLogins } from '../store/logins.ts';
import { RunStore } from '../store/runs.ts';
import { loadProject } from './load-project.ts';
import { defineOperation } from './operation.ts';
import type { StoredRun } from './run-result.ts';

async function writeJunit(file: string, run: Run): Promise<void> {
  try {
    await writeWhole(file, junitReport(run));
  } catch (error) {
    const message = `The run ${run.id} ${run.verdict}, but its report could not be written: ${(error as Error).message}`;
    throw new DefectError('run_failed', message, 'Give --junit a file that can be written.');
  }
}

export const runOperation = defineOperation({
  name: 'run',
  description: 'Play the flows against the running app, and give the verdict with its cause.',
  input: runRequestSchema,
  async handler(request, services): Promise<StoredRun> {
    const optional = Boolean(request.url ?? request.baseUrl);
    const { project, config, warnings, env } = await loadProject(services, request.config, { optional });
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
    const run = await runPipeline({ kind: 'run', project, plan, rounds: request.repeat ?? 1, guard }, services);
    if (request.junit) await writeJunit(path.resolve(project.root, request.junit), run);
    return {
      run,
      runsRoot: new RunStore(project.workDir).root,
      command: executableCommand(project.root, services.env),
    };
  },
});
