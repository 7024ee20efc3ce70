import type { Defect } from './defect.ts';
import { defectRow } from './defect-codes.ts';
import { endStatus } from './run.ts';
import type { Verdict } from './verdict.ts';

export const LANE_ATTEMPTS = 3;

export type LaneStep = 'integrate' | 'retry' | 'advance' | 'escalate';

/** What `verify --lane` adds to its answer. */
export interface LaneDecision {
  lane: string;
  /** Which try at the lane's work the run was, from 1. */
  attempt: number;
  max_attempts: number;
  next: LaneStep;
  next_reason: string;
}

/** How a lane's request ended. */
export interface LaneCheck {
  verdict: Verdict;
  defects: Defect[];
  /** The lane's own edits kept it from being checked. */
  isToBlame?: boolean;
}

const BROKEN_OFF = 'The check was broken off, and does not count: verify again.';
const MISTAKEN = 'The request or the configuration is wrong, and not through this change: a person must mend it.';

/** The count starts again once the lane has moved on, and stands still for what says nothing of its work. */
export function comingAttempt(last: Pick<LaneDecision, 'attempt' | 'next' | 'next_reason'> | undefined): number {
  if (!last || last.next === 'integrate' || last.next === 'advance') return 1;
  return [BROKEN_OFF, MISTAKEN].includes(last.next_reason) ? last.attempt : last.attempt + 1;
}

export function ruleOnLane(lane: string, attempt: number, { verdict, defects, isToBlame }: LaneCheck): LaneDecision {
  const ruling = (next: LaneStep, next_reason: string) => ({
    lane,
    attempt,
    max_attempts: LANE_ATTEMPTS,
    next,
    next_reason,
  });
  const why = defects[0]?.code ?? 'nothing_to_check';
  if (verdict === 'passed') return ruling('integrate', 'The change passed.');
  if (verdict === 'failed' || isToBlame) {
    const again = isToBlame
      ? `The change keeps itself from being checked (${why}): mend that.`
      : 'The change failed: implement again, with the findings.';
    return attempt < LANE_ATTEMPTS
      ? ruling('retry', again)
      : ruling('escalate', `The change has failed ${attempt} times: hand it to a person or a fresh agent.`);
  }
  if (endStatus(defects) !== 'done') return ruling('retry', BROKEN_OFF);
  if (defectRow({ code: why }).stopsLanes) return ruling('escalate', MISTAKEN);
  return ruling('advance', `The change was not verified (${why}): go on, but do not call it passed.`);
}
