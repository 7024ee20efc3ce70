import { withSecondLook } from './made-items.ts';
import { labelOf } from './path.ts';
import type { SearchContext, TriedPath } from './scout.ts';

/**
 * Paths that showed nothing, and are compared because they should have, or because what they ran cannot be known.
 * Fewer are needed once the change has been seen on a screen.
 */
const MOST_ON_TRUST = { unseen: 8, seen: 2 };

/** What a search has tried, and which of that is worth comparing on both sides. */
export class SearchRecord {
  /** All that was tried since the data was last fresh, in order. */
  trail: TriedPath[] = [];
  readonly finds = new Set<TriedPath>();
  readonly onTrust: Record<'aimed' | 'blind', TriedPath[]> = { aimed: [], blind: [] };

  constructor(private readonly context: SearchContext) {}

  keep(tried: TriedPath): void {
    this.finds.add(tried);
    if (!this.trail.includes(tried)) this.trail.push(tried);
  }

  /** On fresh data, later paths cannot build on the writes of those that found nothing. */
  startAfresh(): void {
    this.trail = this.trail.filter((one) => this.finds.has(one));
  }

  /** The paths to compare, in order: those that matter, and with them those whose writes they may build on. */
  chosen(more: TriedPath[] = []): { least: TriedPath[]; withWriters: TriedPath[] } {
    for (const tried of more) this.keep(tried);
    const { trail, finds } = this;
    const isSeen = this.context.runner.run.cells.some(({ comparison }) => comparison?.moved.length);
    const { aimed } = this.onTrust;
    const blind = this.context.tracker.isSatisfied() ? [] : this.onTrust.blind;
    const all = [...finds, ...[...aimed, ...blind].slice(0, MOST_ON_TRUST[isSeen ? 'seen' : 'unseen'])];
    // A path passes through all that its beginning does.
    const isCovered = (one: TriedPath) =>
      !one.path.start.saveState &&
      all.some(
        (other) => labelOf(other.path).startsWith(`${labelOf(one.path)} → `) && (finds.has(other) || !finds.has(one)),
      );
    const kept = all.filter((one) => !isCovered(one));
    const end = trail.findLastIndex((one) => kept.includes(one));
    const writers = trail.filter((one, at) => at < end && one.writes && one.isWhole && !one.endsSession);
    const inOrder = (some: TriedPath[]) => {
      const unique = new Map(some.map((one) => [labelOf(one.path), one]));
      const place = (one: TriedPath) => (one.endsSession ? trail.length : 0) + trail.indexOf(one);
      return [...unique.values()].sort((one, other) => place(one) - place(other));
    };
    const looking = (one: TriedPath) => (finds.has(one) ? withSecondLook(one) : one);
    return { least: inOrder(kept).map(looking), withWriters: inOrder([...writers, ...kept]).map(looking) };
  }
}
