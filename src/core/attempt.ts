import type { Run } from './run.ts';

export const CAUSE_TYPES = [
  'selector_changed',
  'timing_issue',
  'page_flow_change',
  'element_state',
  'api_change',
  'unknown',
] as const;

export type CauseType = (typeof CAUSE_TYPES)[number];

export interface FailureAnalysis {
  causeType: CauseType;
  explanation: string;
}

/** What an agent has used up. */
export interface AgentUsage {
  turns: number;
  costUsd: number;
  durationMs: number;
}

/** What the check made of an attempt. `advanced`: it could not tell, and the work goes on regardless. */
export type AttemptOutcome = 'success' | 'flaky' | 'advanced' | 'failed' | 'regression' | 'cheat' | 'conflict';

/** One try at a fix, or at a lane's task. It is stored at every step, so that a restart takes it up where it was. */
export interface Attempt extends AgentUsage {
  /** From 1. */
  number: number;
  by: 'agent' | 'rule';
  /** Set once the work is over, and only the check is left. */
  commit?: string;
  /** The agent's own account, which proves nothing. */
  analysis?: FailureAnalysis;
  summary?: string;
  /** Why the agent stopped early, if it did. */
  error?: string;
  /** Absent while it is under way. */
  outcome?: AttemptOutcome;
  /** What the check said, in the words that the next attempt is given. */
  feedback?: string;
  /** The run that checked it. */
  runId?: string;
  /** The expected values that it changes, where that was allowed. */
  expectationChanges?: string[];
  /** The ids of other failures that it mends too. */
  alsoFixes?: string[];
}

export type AttemptResult = Required<Pick<Attempt, 'outcome' | 'feedback'>> &
  Pick<Attempt, 'runId' | 'expectationChanges' | 'alsoFixes'>;

export function isAccepted({ outcome }: Pick<Attempt, 'outcome'>): boolean {
  return outcome === 'success' || outcome === 'flaky' || outcome === 'advanced';
}

export function totalCost(attempts: Attempt[]): number {
  return attempts.reduce((sum, { costUsd }) => sum + costUsd, 0);
}

export const FIX_SESSION = 'fix';
export const sprintSession = (id: string): string => `sprint ${id}`;

/** Whether a fix or a sprint made this run, to check work that is not in the user's checkout. */
export function checksAnAttempt({ origin }: Pick<Run, 'origin'>): boolean {
  const { checksRepair, session = '' } = origin ?? {};
  // Release 0.1 stored only the session's name.
  return checksRepair ?? (session === FIX_SESSION || session.startsWith('sprint '));
}
