import { setTimeout as sleep } from 'node:timers/promises';
import { type AgentUsage, type Attempt, type AttemptResult, isAccepted, totalCost } from '../core/attempt.ts';
import { swallow } from '../host/debug-log.ts';

const HEARTBEAT_MS = 2000;

/** What an agent may use up, and where it tells what it has. */
export interface AgentBudget extends AgentUsage {
  spend(sofar: Omit<AgentUsage, 'durationMs'>): void;
}

export type AttemptReport = Pick<Attempt, 'analysis' | 'summary' | 'error'>;

/** Work that is tried until a check passes. */
export interface AttemptLoop {
  /** The stored attempts, to which the loop adds. */
  attempts: Attempt[];
  maxAttempts: number;
  cooldownMs: number;
  /** The turns and the time are each attempt's; the money is for them all. */
  caps: AgentUsage;
  signal: AbortSignal;
  save(): Promise<void>;
  /** Readies the worktree for a new attempt. One that is taken up again keeps its edits. */
  prepare(): Promise<void>;
  /** Holds the work back until there is room for it. The wait is no part of its time. */
  inTurn?(work: () => Promise<AttemptReport>): Promise<AttemptReport>;
  /** It throws only where the agent cannot work at all, which costs no attempt. */
  work(attempt: Attempt, budget: AgentBudget): Promise<AttemptReport>;
  /** Resolves to a commit with the worktree's files. */
  capture(): Promise<string>;
  judge(attempt: Attempt & { commit: string }): Promise<AttemptResult>;
  onJudged?(attempt: Attempt): void;
}

export function failedAttempt(feedback: string, runId?: string): AttemptResult {
  return { outcome: 'failed', runId, feedback };
}

export function newAttempt(earlier: Attempt[], by: Attempt['by']): Attempt {
  return { number: earlier.length + 1, by, turns: 0, costUsd: 0, durationMs: 0 };
}

/** Whether there is an attempt to finish, or room for another. */
export function mayGoOn({
  attempts,
  maxAttempts,
  caps,
}: Pick<AttemptLoop, 'attempts' | 'maxAttempts' | 'caps'>): boolean {
  const last = attempts.at(-1);
  if (last && !last.outcome) return true;
  return !(last && isAccepted(last)) && attempts.length < maxAttempts && totalCost(attempts) < caps.costUsd;
}

/** What is spent is stored as it is spent, so that a crash gives none of it back. */
async function workWithinCaps(loop: AttemptLoop, attempt: Attempt): Promise<AttemptReport> {
  const { caps, attempts } = loop;
  const before = { ...attempt };
  const left = {
    turns: caps.turns - before.turns,
    durationMs: caps.durationMs - before.durationMs,
    costUsd: caps.costUsd - totalCost(attempts),
  };
  if (Object.values(left).some((amount) => amount <= 0)) return { error: 'Its turns, time or money were used up.' };
  const startedAt = Date.now();
  const note = () => {
    attempt.durationMs = before.durationMs + Date.now() - startedAt;
    // The save that ends the work reports a disk that fails.
    loop.save().catch(swallow);
  };
  const spend: AgentBudget['spend'] = ({ turns, costUsd }) => {
    Object.assign(attempt, { turns: before.turns + turns, costUsd: before.costUsd + costUsd });
    note();
  };
  const heartbeat = setInterval(note, HEARTBEAT_MS);
  try {
    return await loop.work(attempt, { ...left, spend });
  } catch (error) {
    if (attempt.turns === 0 && !loop.signal.aborted) attempts.pop();
    throw error;
  } finally {
    clearInterval(heartbeat);
    attempt.durationMs = before.durationMs + Date.now() - startedAt;
    await loop.save();
  }
}

/** Tries until a check passes or a cap is reached, from wherever an earlier process left off. Resolves to the last try. */
export async function runAttempts(loop: AttemptLoop): Promise<Attempt | undefined> {
  const { attempts, signal } = loop;
  while (mayGoOn(loop)) {
    signal.throwIfAborted();
    let attempt = attempts.at(-1);
    if (!attempt || attempt.outcome) {
      if (attempt) await sleep(loop.cooldownMs, undefined, { signal });
      await loop.prepare();
      attempt = newAttempt(attempts, 'agent');
      attempts.push(attempt);
      await loop.save();
    }
    if (!attempt.commit) {
      const work = workWithinCaps.bind(undefined, loop, attempt);
      Object.assign(attempt, await (loop.inTurn?.(work) ?? work()));
      attempt.commit = await loop.capture();
      await loop.save();
    }
    Object.assign(attempt, await loop.judge({ ...attempt, commit: attempt.commit }));
    await loop.save();
    loop.onJudged?.(attempt);
  }
  return attempts.at(-1);
}
