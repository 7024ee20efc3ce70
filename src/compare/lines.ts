import type { ChangedValue } from '../core/comparison.ts';
import { likeness } from '../core/text.ts';

export type LineChange = Pick<ChangedValue, 'before' | 'after'>;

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
