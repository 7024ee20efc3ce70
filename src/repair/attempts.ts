import { setTimeout as sleep } from 'node:timers/promises';
import { type AgentUsage, type Attempt, type AttemptResult, costOf, holds } from '../core/attempt.ts';

const HEARTBEAT_MS = 2000;

/** What an agent may use up, and where it tells what it has. */
export interface AgentBudget extends AgentUsage {
  spend(sofar: Omit<AgentUsage, 'durationMs'>): void;
}

export type AttemptReport = Pick<Attempt, 'analysis' | 'summary' | 'error'>;

/** Work that is tried until a check holds. */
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
  work(attempt: Attempt, allowance: AgentBudget): Promise<AttemptReport>;
  /** Resolves to a commit with the worktree's files. */
  capture(): Promise<string>;
  judge(attempt: Attempt & { commit: string }): Promise<AttemptResult>;
  onRuling?(attempt: Attempt): void;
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
  return !(last && holds(last)) && attempts.length < maxAttempts && costOf(attempts) < caps.costUsd;
}

/** What is spent is stored as it is spent, so that a crash gives none of it back. */
async function workWithinCaps(effort: AttemptLoop, attempt: Attempt): Promise<AttemptReport> {
  const { caps, attempts } = effort;
  const before = { ...attempt };
  const left = {
    turns: caps.turns - before.turns,
    durationMs: caps.durationMs - before.durationMs,
    costUsd: caps.costUsd - costOf(attempts),
  };
  if (Object.values(left).some((amount) => amount <= 0)) return { error: 'Its turns, time or money were used up.' };
  const startedAt = Date.now();
  const note = () => {
    attempt.durationMs = before.durationMs + Date.now() - startedAt;
    // The save that ends the work reports a disk that fails.
    effort.save().catch(() => {});
  };
  const spend: AgentBudget['spend'] = ({ turns, costUsd }) => {
    Object.assign(attempt, { turns: before.turns + turns, costUsd: before.costUsd + costUsd });
    note();
  };
  const heartbeat = setInterval(note, HEARTBEAT_MS);
  try {
    return await effort.work(attempt, { ...left, spend });
  } catch (error) {
    if (attempt.turns === 0 && !effort.signal.aborted) attempts.pop();
    throw error;
  } finally {
    clearInterval(heartbeat);
    attempt.durationMs = before.durationMs + Date.now() - startedAt;
    await effort.save();
  }
}

/** Tries until a check holds or a cap is reached, from wherever an earlier process left off. Resolves to the last try. */
export async function runAttempts(effort: AttemptLoop): Promise<Attempt | undefined> {
  const { attempts, signal } = effort;
  while (mayGoOn(effort)) {
    signal.throwIfAborted();
    let attempt = attempts.at(-1);
    if (!attempt || attempt.outcome) {
      if (attempt) await sleep(effort.cooldownMs, undefined, { signal });
      await effort.prepare();
      attempt = newAttempt(attempts, 'agent');
      attempts.push(attempt);
      await effort.save();
    }
    if (!attempt.commit) {
      const work = workWithinCaps.bind(undefined, effort, attempt);
      Object.assign(attempt, await (effort.inTurn?.(work) ?? work()));
      attempt.commit = await effort.capture();
      await effort.save();
    }
    Object.assign(attempt, await effort.judge({ ...attempt, commit: attempt.commit }));
    await effort.save();
    effort.onRuling?.(attempt);
  }
  return attempts.at(-1);
}
