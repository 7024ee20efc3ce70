// Whether a line differs through the change, or would have differed anyway. docs/noise.md gives the rules.
import type { Provenance } from '../core/change.ts';
import type { LineChange } from './lines.ts';
import { type WordDifference, wordDifferences, wordsOf } from './words.ts';

/** What is known of a difference without capturing anything again. */
export interface Explanations {
  /** The words of the lines that the diff removes and adds. */
  removed: ReadonlySet<string>;
  added: ReadonlySet<string>;
  /** What each side has for the same thing, such as its commit. */
  twins: [base: string, head: string][];
  commits?: [base: string, head: string];
}

export const UNEXPLAINED: Explanations = { removed: new Set(), added: new Set(), twins: [] };

const SHORTEST_HASH = 6;
const isSign = (word: string): boolean => !/[\p{L}\p{N}]/u.test(word);

export function explanationsOf({ removed, added, commits }: Provenance): Explanations {
  const [base, head] = commits ?? [];
  return {
    removed: new Set(wordsOf(removed)),
    added: new Set(wordsOf(added)),
    twins: base?.facts.map((fact, at) => [fact, head?.facts[at] ?? fact]) ?? [],
    commits: base && head && [base.hash, head.hash],
  };
}

/** The head's line as the base would have written it, as far as that is known. */
function inBaseTerms({ before = '', after }: LineChange, { twins, commits }: Explanations): string | undefined {
  let line = after;
  for (const [base, head] of twins) {
    const isTwin = base && head && before.includes(base) && !before.includes(head);
    if (isTwin) line = line?.replaceAll(head, () => base);
  }
  if (!commits) return line;
  const [base, head] = commits;
  return line?.replace(new RegExp(`${head.slice(0, SHORTEST_HASH)}[\\da-f]*`, 'gi'), (hash) => {
    const twin = base.slice(0, hash.length);
    const spelled = [twin, twin.toUpperCase()].find((one) => before.includes(one));
    return (head.startsWith(hash.toLowerCase()) && spelled) || hash;
  });
}

const holdsAll = (known: ReadonlySet<string>, words: string[]) => words.every((one) => isSign(one) || known.has(one));
const holdsNone = (known: ReadonlySet<string>, words: string[]) => words.every((one) => isSign(one) || !known.has(one));

/** Whether the diff takes these words out for good, or brings them in anew. */
const isRemoved = ({ before }: WordDifference, { removed, added }: Explanations) =>
  !before.every(isSign) && holdsAll(removed, before) && holdsNone(added, before);
const isAdded = ({ after }: WordDifference, { removed, added }: Explanations) =>
  !after.every(isSign) && holdsAll(added, after) && holdsNone(removed, after);

/** Whether the diff itself replaces a word of the one line by that of the other. */
export const isSpelledOut = ({ before, after }: LineChange, known = UNEXPLAINED): boolean =>
  wordDifferences(before, after).some((one) => isRemoved(one, known) && isAdded(one, known));

/** The words that differ, and that neither the diff nor the commits account for. */
export function unexplainedWords(change: LineChange, known = UNEXPLAINED): WordDifference[] {
  return wordDifferences(change.before, inBaseTerms(change, known)).filter(
    ({ before, after }) => !(holdsAll(known.removed, before) && holdsAll(known.added, after)),
  );
}

/** Which words of a line, by their places, were others in another capture of its side; and those others. */
function variationOf(line: string | undefined, noise: LineChange[]): { places: Set<number>; others: Set<string> } {
  const [places, others] = [new Set<number>(), new Set<string>()];
  for (const one of line === undefined ? [] : noise) {
    if (one.before !== line && one.after !== line) continue;
    for (const { before, after, beforeAt } of wordDifferences(line, one.before === line ? one.after : one.before)) {
      for (const at of before.keys()) places.add(beforeAt + at);
      for (const word of after) others.add(word);
    }
  }
  return { places, others };
}

/** An id may lack digits by chance. */
const isFigure = (word = ''): boolean => /\d|^[a-f]+$|^[\w-]{20,}$/.test(word);
const formOf = (word: string): string => word.replace(/[^.:]/g, '');

/** One word stands for another. An id of a fixed length may have signs in it, which split it by chance. */
export function isSwap({ before, after }: WordDifference): boolean {
  const [old, now] = [before.join(''), after.join('')];
  const isId = old.length === now.length && old.length >= SHORTEST_HASH && /^[\w+/=-]+$/.test(old + now);
  return (before.length === 1 && after.length === 1) || (isId && [...before, ...after].some(isSign));
}

function areOneKind({ before, after }: WordDifference): boolean {
  const [old, now] = [before.join(''), after.join('')];
  if (isSign(old) !== isSign(now) || formOf(old) !== formOf(now) || /^(?:null|undefined|NaN|None)$/.test(now))
    return false;
  if (/^\d+$/.test(old + now)) return Math.abs(old.length - now.length) <= 1;
  return isFigure(old) === isFigure(now) || (old.length === now.length && old.length > 3);
}

const sorted = (items: string[]): string => items.toSorted().join('\n');

/** Whether two lists have the same items in another order. */
export const isReordered = (one: string[], other: string[]): boolean =>
  one.join('\n') !== other.join('\n') && sorted(one) === sorted(other);

export const reordersWords = ({ before = '', after = '' }: LineChange): boolean =>
  isReordered(wordsOf(before), wordsOf(after));

/** Two shuffles need not differ in the same places as a third. */
const isShuffled = (change: LineChange, noise: LineChange[]): boolean =>
  reordersWords(change) &&
  noise.some((one) => [change.before, change.after].includes(one.before) && reordersWords(one));

/** Whether `change` touches only words that also differ between two captures of one side, as `noise` lists. */
export function isNoise(change: LineChange, noise: LineChange[], known = UNEXPLAINED): boolean {
  if (isShuffled(change, noise)) return true;
  const after = inBaseTerms(change, known);
  const inSameTerms = noise.map((one) =>
    one.before === change.after ? { before: after, after: inBaseTerms({ ...change, after: one.after }, known) } : one,
  );
  const [base, head] = [variationOf(change.before, noise), variationOf(after, inSameTerms)];
  const differences = wordDifferences(change.before, after);
  const isChance = (one: WordDifference) => {
    const onBase = one.before.every((word, at) => base.places.has(one.beforeAt + at) || head.others.has(word));
    const onHead = one.after.every((word, at) => head.places.has(one.afterAt + at) || base.others.has(word));
    // What the diff takes out of the page is gone for that reason, even if what follows it varies.
    if (isRemoved(one, known) && (!onBase || isAdded(one, known))) return false;
    return (onBase && onHead) || (isSwap(one) && (onBase || onHead) && areOneKind(one));
  };
  // Lines that differ only in their spaces have no word to excuse.
  return differences.length > 0 ? differences.every(isChance) : after === change.before;
}
