import { setTimeout as sleep } from 'node:timers/promises';
import type { Context } from '../core/context.ts';
import { TIMED_OUT } from '../core/defect.ts';
import { cutShort, isInFlight, type Run } from '../core/run.ts';
import { plural } from '../core/text.ts';
import type { RunStore } from '../store/runs.ts';
import { storeOf, unknownRun } from './ending.ts';
import type { Queue } from './queue.ts';

const POLL_MS = 150;
/** Its own process ends a late run. This is for one whose process hangs, or that none can take up. */
const OVERDUE_MS = 60_000;

export const queuedStage = (ahead: number) => (ahead > 0 ? `queued behind ${plural(ahead, 'request')}` : 'queued');

/** What a run in flight is doing. */
export async function stageOf(store: RunStore, { id, status }: Run): Promise<string> {
  if (status !== 'queued') return (await store.readStage(id)) ?? 'starting';
  const ahead = (await store.queue.ids('json')).filter((other) => other < id).length;
  return queuedStage(ahead);
}

export interface EndedRun {
  run: Run;
  /** Its page, if a server has it. */
  link?: string;
}

/** The ended run, or how one that is still in flight stands. */
export type FollowedRun = EndedRun | { status: Run['status']; stage: string };

/** Follows a run of this machine until it has ended or `withinMs` have passed. */
export async function followRun(
  id: string,
  queue: Pick<Queue, 'resume'>,
  context: Context,
  withinMs = Number.POSITIVE_INFINITY,
): Promise<FollowedRun> {
  const store = await storeOf(context);
  const until = Date.now() + withinMs;
  for (let told = ''; ; await sleep(POLL_MS, undefined, { signal: context.signal })) {
    const run = await store.read(id);
    if (!run) throw unknownRun(id);
    if (!isInFlight(run)) return { run };
    if (!(await store.hasOwner(run))) await queue.resume(context);
    if (Date.now() > Date.parse(run.origin?.deadline ?? '') + OVERDUE_MS) return { run: cutShort(run, TIMED_OUT) };
    const stage = await stageOf(store, run);
    if (Date.now() >= until) return { status: run.status, stage };
    if (stage !== told) context.emit({ type: 'progress', text: stage });
    told = stage;
  }
}
