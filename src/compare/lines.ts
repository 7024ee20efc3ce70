import type { ChangedValue } from '../core/comparison.ts';
import { likeness } from '../core/text.ts';

type LineChange = Pick<ChangedValue, 'before' | 'after'>;

/** Only this many of the nearest lines are tried as a line's new version, which keeps a rewritten page cheap. */
const WINDOW = 20;
const LEAST_LIKENESS = 0.4;

/** The lines of `lines` that `others` lacks, counting repeats. */
function without(lines: string[], others: string[]): string[] {
  const left = new Map<string, number>();
  for (const line of others) left.set(line, (left.get(line) ?? 0) + 1);
  return lines.filter((line) => {
    const count = left.get(line) ?? 0;
    left.set(line, count - 1);
    return count <= 0;
  });
}

/** The lines that went and came, with each that was only reworded paired to its new version. */
export function changedLines(before: string[], after: string[]): LineChange[] {
  const [gone, added] = [without(before, after), without(after, before)];
  if (gone.length === added.length) return gone.map((line, index) => ({ before: line, after: added[index] }));
  const changes = gone.map((line): LineChange => {
    const scores = added.slice(0, WINDOW).map((other) => likeness(line.slice(0, 300), other.slice(0, 300)));
    const best = Math.max(LEAST_LIKENESS, ...scores);
    return { before: line, after: scores.includes(best) ? added.splice(scores.indexOf(best), 1)[0] : undefined };
  });
  return [...changes, ...added.map((line) => ({ after: line }))];
}

const wordsOf = (line = ''): string[] => line.split(/[\s/?&=]+/);

/** Whether `change` touches only words that also differ between two captures of one side, as `noise` lists. */
export function isNoise(change: LineChange, noise: LineChange[]): boolean {
  const [before, after] = [wordsOf(change.before), wordsOf(change.after)];
  return noise.some((one) => {
    const own = [one.before, one.after].filter((line) => line !== undefined);
    if (!own.some((line) => line === change.before || line === change.after)) return false;
    const [first, second] = [wordsOf(one.before), wordsOf(one.after)];
    if (first.length !== second.length || before.length !== after.length || before.length !== first.length) {
      // With no word-for-word match, the words that one side keeps must all be on both.
      const steady = first.filter((word) => /\d/.test(word) && second.includes(word));
      return steady.every((word) => before.includes(word) && after.includes(word));
    }
    // A clock that shows "12:59 PM" moves more words over a minute than between two captures.
    return before.every(
      (word, index) => word === after[index] || first[index] !== second[index] || /^[AP]M$/.test(word),
    );
  });
}
