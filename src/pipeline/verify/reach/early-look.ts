// When the sides are worth comparing before the search has spent its budget.
import type { CoverageTracker } from '../coverage-tracker.ts';
import type { TriedPath } from './scout.ts';

/** `broke`: the run may have failed already. `arrived`: the change may be on a screen, where only the base could tell. */
export type EarlyLook = 'broke' | 'arrived';

const brokeInTheChange = ({ hasGained, hasTrouble, capture }: TriedPath): boolean =>
  Boolean(
    hasGained &&
      hasTrouble &&
      (capture?.console.some(({ uncaught }) => uncaught) || capture?.requests.some(({ status }) => status >= 500)),
  );

export function reasonToLookEarly(tracker: CoverageTracker, paths: TriedPath[]): EarlyLook | undefined {
  if (paths.some(brokeInTheChange)) return 'broke';
  if (!tracker.showsOnlyByComparing()) return undefined;
  const leads = tracker.leads();
  return paths.some(({ page }) => leads.leadsThere(page?.route)) ? 'arrived' : undefined;
}
