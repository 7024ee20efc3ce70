import { z } from 'zod';
import { locateProject } from '../config/project.ts';
import { toDefect } from '../core/defect.ts';
import { readStoredRun } from '../report/find-run.ts';
import { type RunHeading, runHeading } from '../report/run-summary.ts';
import { headingLine } from '../report/terminal/summary-lines.ts';
import { RunStore } from '../store/runs.ts';
import { defineOperation } from './operation.ts';

export const listOperation = defineOperation({
  name: 'list',
  description: 'List the stored runs, newest first.',
  input: z.strictObject({}),
  async handler(_, { cwd, emit }) {
    const store = new RunStore((await locateProject(cwd)).workDir);
    const runs: RunHeading[] = [];
    for (const id of await store.ids()) {
      try {
        const found = await readStoredRun(store, id);
        if (found) runs.push(runHeading(found));
      } catch (error) {
        emit({ type: 'warning', text: toDefect(error).message });
      }
    }
    return { total: runs.length, runs };
  },
  command: {
    lines: ({ total, runs }, colors) => (total ? runs.map((run) => headingLine(run, colors)) : ['No runs are stored.']),
  },
});
