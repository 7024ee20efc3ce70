import type { AttemptResult } from '../../core/attempt.ts';
import type { FailureArtifacts, FailureCase } from '../../core/failure-case.ts';
import type { Retarget } from '../cheats/flow-edits.ts';
import type { Objection } from '../cheats/objection.ts';
import type { CheckFiles } from '../cheats/review.ts';
import type { Worktree } from '../worktree.ts';

export interface FixValidation extends AttemptResult {
  /** What only the run could show of the edits to its checks. */
  objections?: Objection[];
  screenshot?: Buffer;
}

/** How a failure is checked: by Looksee's flows, or by a script. */
export interface FailureChecker {
  checks: CheckFiles;
  /** What the agent should know about how its work is checked. */
  brief(): string;
  /** Whether the tree that failed fails at this try, counted from 0. It throws where that cannot be told. */
  reproduces(nth: number): Promise<boolean>;
  /** Edits the worktree with no model, and says what it did; undefined if it did nothing. */
  heal?(worktree: Worktree): Promise<string | undefined>;
  validate(commit: string, attempt: number, retargets: Retarget[]): Promise<FixValidation>;
  /** Tries the tree that failed once more, where something but its files can have mended it meanwhile. */
  stillFails(): Promise<boolean>;
}

/** One thing to fix. */
export interface FailureToFix {
  /** Fit for the name of a branch and of a folder. */
  id: string;
  /** Its id was given, and does not follow from what failed. */
  isNamedByUser?: boolean;
  title: string;
  /** The same for the same failure of another tree. */
  signature: string;
  branchPrefix: string;
  /** The commit with the tree that failed. */
  start: string;
  /** It is known to pass at times. */
  isIntermittent?: boolean;
  failureCase: FailureCase;
  artifacts: FailureArtifacts;
  trial: FailureChecker;
}
