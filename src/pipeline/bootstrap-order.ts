import type { Candidate } from '../app/derive/candidate.ts';
import { digest } from '../app/proof-inputs.ts';
import type { StartFailure } from '../core/change.ts';
import type { Runbook } from '../core/runbook.ts';

const STAGES = ['install', 'build', 'databases', 'migrate', 'seed', 'serve'] as const;

/** All of a run-book that has run by the end of a stage. */
function upTo(runbook: Runbook, stage: StartFailure['stage']): string {
  const last = STAGES.indexOf(stage === 'database' ? 'databases' : stage);
  return digest([runbook.cwd, ...STAGES.slice(0, last + 1).map((name) => runbook[name])]);
}

/** The first of the untried candidates that would not simply fail in the same way. */
export function nextCandidate(untried: Candidate[], failed: Runbook, failure: StartFailure): Candidate | undefined {
  const blamesLockfile = failure.stage === 'install' && failure.class !== 'env';
  return untried.find(
    ({ kind, runbook }) =>
      (kind !== 'unlocked' || blamesLockfile) && upTo(runbook, failure.stage) !== upTo(failed, failure.stage),
  );
}
