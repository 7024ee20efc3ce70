import { z } from 'zod';
import { browserReadiness } from '../../browser/launch/readiness.ts';
import { locateProject, type Project } from '../../config/project.ts';
import type { Context } from '../../core/context.ts';
import { DefectError, toDefect } from '../../core/defect.ts';
import { oneLine } from '../../core/text.ts';
import { exists } from '../../host/files.ts';
import { type FoundRun, findRun, finishedRuns } from '../../report/find-run.ts';
import { summarizeRun } from '../../report/run-summary.ts';
import { levelMark, verdictMark } from '../../report/terminal/marks.ts';
import type { Colors } from '../../report/terminal/output.ts';
import { summaryLines } from '../../report/terminal/summary-lines.ts';
import { verfixRecord } from '../../report/verfix-record.ts';
import { defineCommand } from '../command.ts';

async function lastRun(project: Project) {
  for await (const { run } of finishedRuns(project)) {
    // A look checks nothing, so it must not stand for the project's state.
    if (run.kind === 'look') continue;
    const { id, verdict, completedAt = null } = run;
    return { execution_id: id, passed: verdict === 'passed', verdict, completed_at: completedAt };
  }
  return null;
}

async function projectStatus({ cwd, env, emit }: Context) {
  const project = await locateProject(cwd);
  const { engineInstalled, browser } = await browserReadiness(env);
  return {
    runner: 'local',
    config_found: await exists(project.configFile),
    engine_installed: engineInstalled,
    chromium_installed: browser !== undefined,
    last_run: await lastRun(project).catch((error) => {
      emit({ type: 'warning', text: toDefect(error).message });
      return null;
    }),
  };
}

function projectLines(status: Awaited<ReturnType<typeof projectStatus>>, colors: Colors): string[] {
  const { config_found, chromium_installed, last_run } = status;
  const need = (name: string, found: boolean, command: string) =>
    `${levelMark(found ? 'ok' : 'failure', colors)} ${name}: ${found ? 'found' : `missing. Run \`${command}\`.`}`;
  return [
    need('Configuration', config_found, 'looksee init'),
    need('Browser', chromium_installed, 'looksee install'),
    last_run
      ? `${verdictMark(last_run.verdict, colors)} Last run: ${last_run.verdict} ${colors.dim(oneLine(last_run.execution_id))}`
      : colors.dim('  Last run: none'),
  ];
}

async function lookUpRun({ cwd }: Context, id: string): Promise<FoundRun> {
  try {
    return await findRun(await locateProject(cwd), id);
  } catch (error) {
    const { message, hint } = toDefect(error);
    throw new DefectError('status_lookup_failed', message, hint);
  }
}

export const statusCommand = defineCommand({
  description: "Say whether the project is ready and how its last run went; with an id, print that run's record.",
  input: z.strictObject({ id: z.string().optional() }),
  args: '[id]',
  format: 'pretty',
  async run({ options: { id }, output, services }) {
    if (id === undefined) {
      const status = await projectStatus(services);
      return output.answer(status, (colors) => projectLines(status, colors));
    }
    const found = await lookUpRun(services, id);
    const summary = await summarizeRun(found);
    output.answer(found.verfix ?? verfixRecord(found.run, found.runsRoot), (colors) => summaryLines(summary, colors));
  },
});
