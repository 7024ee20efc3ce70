import { z } from 'zod';
import { browserReadiness } from '../browser/launch/readiness.ts';
import { locateProject, type Project } from '../config/project.ts';
import { DefectError, toDefect } from '../core/defect.ts';
import { nonEmpty } from '../core/target.ts';
import { exists } from '../host/files.ts';
import { findRun, finishedRuns } from '../report/find-run.ts';
import { verfixRecord } from '../report/verfix-record.ts';
import { defineOperation } from './operation.ts';

async function lastRun(project: Project) {
  for await (const { run } of finishedRuns(project)) {
    // A look checks nothing, so it must not stand for the project's state.
    if (run.kind === 'look') continue;
    const { id, verdict, completedAt = null } = run;
    return { execution_id: id, passed: verdict === 'passed', verdict, completed_at: completedAt };
  }
  return null;
}

export const statusOperation = defineOperation({
  name: 'status',
  description: 'Says whether the project is ready, and how its last run went.',
  input: z.strictObject({}),
  async handler(_, { cwd, env, emit }) {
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
  },
});

export const runStatusOperation = defineOperation({
  name: 'status',
  description: "Gives one run's whole record.",
  input: z.strictObject({ id: nonEmpty.describe('The id of the run.') }),
  async handler({ id }, { cwd }) {
    try {
      const found = await findRun(await locateProject(cwd), id);
      return { ...found, record: found.verfix ?? verfixRecord(found.run, found.runsRoot) };
    } catch (error) {
      const { message, hint } = toDefect(error);
      throw new DefectError('status_lookup_failed', message, hint);
    }
  },
});
