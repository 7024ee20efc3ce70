import { diffArrays } from 'diff';
import { groupBy } from '../../core/collections.ts';
import type { PageSnapshot } from '../../core/comparison.ts';

export type DrawnElement = PageSnapshot['elements'][number];

/** One element on both sides; one side is absent if it is new or has gone. */
export interface ElementPair {
  before?: DrawnElement;
  after?: DrawnElement;
}

/** The time grows with the square of this. Beyond it, elements are paired by their names alone. */
const MOST_EDITS = 1000;

/** An element is named by its handle, then its own text in quotes. */
export function handleAndText(name: string): [handle: string, text: string] {
  const at = name.indexOf(' "');
  return at < 0 ? [name, ''] : [name.slice(0, at), name.slice(at + 2).replace(/"$/, '')];
}

/** Gives each new element the first one that has gone and has the same key. */
function pairUp(pairs: ElementPair[], keyOf: (name: string) => string): ElementPair[] {
  const gone = groupBy(
    pairs.filter(({ after }) => !after),
    ({ before }) => keyOf(before?.name ?? ''),
  );
  gone.delete('');
  const taken = new Set<ElementPair | undefined>();
  const joined = pairs.map((pair) => {
    const old = !pair.before && pair.after ? gone.get(keyOf(pair.after.name))?.shift() : undefined;
    taken.add(old);
    return old ? { ...pair, before: old.before } : pair;
  });
  return joined.filter((pair) => !taken.has(pair));
}

/** The elements of two pages, in the order of the document. */
export function pairElements(base: DrawnElement[], head: DrawnElement[]): ElementPair[] {
  const [oldNames, newNames] = [base, head].map((side) => side.map(({ name }) => name)) as [string[], string[]];
  const runs = diffArrays(oldNames, newNames, { maxEditLength: MOST_EDITS }) ?? [
    { removed: true, added: false, count: base.length },
    { removed: false, added: true, count: head.length },
  ];
  const [olds, news] = [base.values(), head.values()];
  const stretches: ElementPair[][] = [[]];
  for (const { added, removed, count } of runs) {
    const pairs = Array.from({ length: count }, () => ({
      before: added ? undefined : olds.next().value,
      after: removed ? undefined : news.next().value,
    }));
    if (added || removed) stretches.at(-1)?.push(...pairs);
    else stretches.push(pairs, []);
  }
  const keys = [
    (name: string) => name,
    ...([1, 0] as const).map((part) => (name: string) => handleAndText(name)[part]),
  ];
  // What has another text or class is known by its place, and what has moved away by its name.
  return pairUp(
    stretches.flatMap((stretch) => keys.reduce(pairUp, stretch)),
    (name) => name,
  );
}
