import type { Attempt, CauseType } from './attempt.ts';
import type { Defect } from './defect.ts';
import type { Verdict } from './verdict.ts';

export const FIX_FORMAT_VERSION = 1;

/** All that has been done about one failure. */
export interface FixRecord {
  formatVersion: typeof FIX_FORMAT_VERSION;
  id: string;
  /** Tells the failure from another that is given the same id. */
  signature: string;
  /** The commit with the tree that failed. */
  start: string;
  attempts: Attempt[];
  /** Set once a fix is proven and committed. */
  proven?: { branch: string; commit: string };
  prUrl?: string;
}

/** `flaky` passed only on a retry. `unverified` could not be tried or checked, and a defect says why. */
export type FixStatus = 'fixed' | 'flaky' | 'unfixable' | 'not_reproduced' | 'unverified';

export const FIX_VERDICTS: Record<FixStatus, Verdict> = {
  fixed: 'passed',
  flaky: 'failed',
  unfixable: 'failed',
  not_reproduced: 'unverified',
  unverified: 'unverified',
};

export interface FixResult {
  id: string;
  status: FixStatus;
  branch: string | null;
  cause_type: CauseType | null;
  attempts: number;
  pr_url: string | null;
  /** What failed. */
  failure: string;
  message?: string;
  /** How to push a branch that stayed local. */
  push_command?: string;
  expectation_changes?: string[];
  cost_usd?: number;
  /** The run that checked the last attempt. */
  run_id?: string;
  defect?: Defect;
}
