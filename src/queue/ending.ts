import { setTimeout as sleep } from 'node:timers/promises';
import { locateProject } from '../config/project.ts';
import type { Context } from '../core/context.ts';
import { CANCELLED, type Defect, DefectError } from '../core/defect.ts';
import { cutShort, isInFlight, type Run } from '../core/run.ts';
import { clip, oneLine } from '../core/text.ts';
import { storeEnded } from '../report/store-run.ts';
import { keptRuns, RunStore } from '../store/runs.ts';

const POLL_MS = 100;
const STOP_MS = 20_000;

export async function storeOf({ cwd, env }: Context): Promise<RunStore> {
  return new RunStore((await locateProject(cwd)).workDir, keptRuns(env));
}

export function unknownRun(id: string): DefectError {
  const hint =
    'Ask in the folder in which it was made, and add --server if it went to one. `looksee list` shows the runs.';
  return new DefectError('artifact_not_found', `No run has the id "${clip(oneLine(id), 80)}".`, hint);
}

/** Ends a request that the pipeline will not end. */
export async function endWith(store: RunStore, run: Run, defect: Defect): Promise<Run> {
  const ended = { ...cutShort(run, defect), completedAt: new Date().toISOString() };
  await storeEnded(ended, store);
  await store.queue.remove(run.id, 'json');
  return ended;
}

/** Cancels a run of this machine, whichever process has it. */
export async function cancelHere(id: string, context: Context): Promise<boolean> {
  const store = await storeOf(context);
  let run = await store.read(id);
  if (!run) throw unknownRun(id);
  if (!isInFlight(run)) return false;
  await store.queue.mark(id, 'cancel');
  // Whoever removes the ticket decides the request's fate.
  if (await store.queue.remove(id, 'json')) run = await endWith(store, run, CANCELLED);
  for (const deadline = Date.now() + STOP_MS; run && isInFlight(run); run = await store.read(id)) {
    // It stays marked, and ends when its process gets to it.
    if (Date.now() > deadline) return true;
    await sleep(POLL_MS, undefined, { signal: context.signal });
  }
  await store.queue.remove(id, 'cancel');
  return run?.status === 'cancelled';
}
