import type { Run } from './run.ts';

export const LANE_ATTEMPTS = 3;

export type LaneStep = 'integrate' | 'retry' | 'advance' | 'escalate';

/** What `verify --lane` adds to its answer. */
export interface LaneRuling {
  lane: string;
  /** Which try at the lane's work the run was, from 1. */
  attempt: number;
  max_attempts: number;
  next: LaneStep;
  next_reason: string;
}

/** The count starts again once the lane has moved on, and stands still for a run that was broken off. */
export function comingAttempt(last: Pick<LaneRuling, 'attempt' | 'next' | 'next_reason'> | undefined): number {
  if (!last || last.next === 'integrate' || last.next === 'advance') return 1;
  return last.next_reason === BROKEN_OFF ? last.attempt : last.attempt + 1;
}

const BROKEN_OFF = 'The check was broken off, and does not count: verify again.';

export function ruleOnLane(
  lane: string,
  attempt: number,
  run: Pick<Run, 'status' | 'verdict' | 'defects'>,
): LaneRuling {
  const ruling = (next: LaneStep, next_reason: string) => ({
    lane,
    attempt,
    max_attempts: LANE_ATTEMPTS,
    next,
    next_reason,
  });
  if (run.verdict === 'passed') return ruling('integrate', 'The change passed.');
  if (run.verdict === 'failed') {
    return attempt < LANE_ATTEMPTS
      ? ruling('retry', 'The change failed: implement again, with the findings.')
      : ruling('escalate', `The change has failed ${attempt} times: hand it to a person or a fresh agent.`);
  }
  if (run.status === 'interrupted' || run.status === 'cancelled') return ruling('retry', BROKEN_OFF);
  const why = run.defects[0]?.code ?? 'nothing_to_check';
  return ruling('advance', `The change was not verified (${why}): go on, but do not call it passed.`);
}
