// When the sides are worth comparing before the search has spent its budget.
import type { CoverageTracker } from '../coverage-tracker.ts';
import type { TriedPath } from './scout.ts';

/** `broke`: the run may have failed already. `arrived`: the change may be on a screen, where only the base could tell. */
export type EarlyLook = 'broke' | 'arrived';

export function reasonToLookEarly(tracker: CoverageTracker, tried: TriedPath): EarlyLook | undefined {
  const { hasGained, hasTrouble, capture, page, path, isWhole } = tried;
  const hasBroken =
    capture?.console.some(({ uncaught }) => uncaught) || capture?.requests.some(({ status }) => status >= 500);
  // A template is not counted, so an error on its page is the only sign that its code has run.
  const isNearChange = () => hasGained || tracker.leads().leadsThere(path.moves.at(-1)?.madeOn);
  if (hasTrouble && hasBroken && isNearChange()) return 'broke';
  return isWhole && tracker.maySettleOn(page) ? 'arrived' : undefined;
}
