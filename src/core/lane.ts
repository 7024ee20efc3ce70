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

/** `broken_off` and `mistaken` say nothing of the lane's work; every other lane would meet a mistake too. */
export type LaneOutcome = Verdict | 'broken_off' | 'mistaken';

/** The one rule of `sprint` and of `verify --lane`. */
export function laneOutcome({ verdict, defects, isToBlame }: LaneCheck): LaneOutcome {
  if (verdict !== 'unverified') return verdict;
  if (isToBlame) return 'failed';
  if (endStatus(defects) !== 'done') return 'broken_off';
  return defects[0] && defectRow(defects[0]).stopsLanes ? 'mistaken' : 'unverified';
}

export function decideLaneStep(lane: string, attempt: number, check: LaneCheck): LaneDecision {
  const why = check.defects[0]?.code ?? 'nothing_to_check';
  const again = check.isToBlame
    ? `The change keeps itself from being checked (${why}): mend that.`
    : 'The change failed: implement again, with the findings.';
  const giveUp = `The change has failed ${attempt} times: hand it to a person or a fresh agent.`;
  const steps: Record<LaneOutcome, [LaneStep, string]> = {
    passed: ['integrate', 'The change passed.'],
    failed: attempt < LANE_ATTEMPTS ? ['retry', again] : ['escalate', giveUp],
    unverified: ['advance', `The change was not verified (${why}): go on, but do not call it passed.`],
    broken_off: ['retry', 'The check was broken off, and does not count: verify again.'],
    mistaken: [
      'escalate',
      'The request or the configuration is wrong, and not through this change: a person must mend it.',
    ],
  };
  const [next, next_reason] = steps[laneOutcome(check)];
  return { lane, attempt, max_attempts: LANE_ATTEMPTS, next, next_reason };
}
