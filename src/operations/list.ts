import { z } from 'zod';
import { locateProject } from '../config/project.ts';
import { toDefect } from '../core/defect.ts';
import { RunStore } from '../store/runs.ts';
import { type FoundRun, readStoredRun } from './find-run.ts';
import { defineOperation } from './operation.ts';

/** What identifies a run and says how it went. */
export function runHeading({ record, run }: FoundRun) {
  const isRunning = record.status === 'running';
  return {
    execution_id: record.executionId,
    kind: run?.kind ?? 'run',
    status: run?.status ?? (isRunning ? 'running' : 'done'),
    verdict: isRunning ? 'unverified' : record.verdict,
    passed: record.passed && !isRunning,
    task: record.task,
    url: record.url,
    duration_ms: record.duration_ms,
    created_at: record.created_at,
  };
}

export type RunHeading = ReturnType<typeof runHeading>;

export const list = defineOperation({
  name: 'list',
  description: 'Lists the stored runs, newest first.',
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
});
