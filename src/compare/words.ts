import { diffArrays } from 'diff';
import type { WordEdit } from '../core/comparison.ts';
import { changedLines } from './lines.ts';

/** Chinese and Japanese have no spaces, so each of their characters is a word. */
const LETTER = String.raw`(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{N}])`;
const BEFORE_AN_ID = String.raw`[A-Za-z]{2,8}[-_](?=[\da-f]{8}-[\da-f]{4}-|[\da-f]{20})`;
/** An id's prefix; a token or a signature; a word, a number or a time of day; any other sign. */
const WORD = new RegExp(String.raw`${BEFORE_AN_ID}|[\w%-]{20,}|${LETTER}+(?:[.:]\p{N}${LETTER}*)*|\S`, 'gu');
/** Texts that are further apart count as rewritten, which keeps a long one cheap. */
const MOST_EDITS = 200;

export const wordsOf = (text = ''): string[] => text.match(WORD) ?? [];

/** What stands in one place of two lists, and where that place is in each. */
export interface WordDifference {
  before: string[];
  after: string[];
  beforeAt: number;
  afterAt: number;
}

/** Where two lists differ. A stretch that is as long in both is told item by item. */
function differencesOf(before: string[], after: string[]): WordDifference[] {
  const parts = diffArrays(before, after, { maxEditLength: MOST_EDITS });
  const stretches: WordDifference[] = parts ? [] : [{ before, after, beforeAt: 0, afterAt: 0 }];
  let [beforeAt, afterAt, isOpen] = [0, 0, false];
  for (const { added, removed, value } of parts ?? []) {
    if ((added || removed) && !isOpen) stretches.push({ before: [], after: [], beforeAt, afterAt });
    isOpen = added || removed;
    if (isOpen) stretches.at(-1)?.[added ? 'after' : 'before'].push(...value);
    if (!added) beforeAt += value.length;
    if (!removed) afterAt += value.length;
  }
  return stretches.flatMap((stretch) => {
    if (stretch.before.length !== stretch.after.length) return stretch;
    return stretch.before.flatMap((item, at) => {
      const other = stretch.after[at] as string;
      const place = { beforeAt: stretch.beforeAt + at, afterAt: stretch.afterAt + at };
      return item === other ? [] : { before: [item], after: [other], ...place };
    });
  });
}

/** Two ids or times can have a part in common by chance, which would lead a diff astray. */
export function wordDifferences(before?: string, after?: string): WordDifference[] {
  const [old, now] = [wordsOf(before), wordsOf(after)];
  const byPlace = old.flatMap((word, at) =>
    word === now[at] ? [] : { before: [word], after: now.slice(at, at + 1), beforeAt: at, afterAt: at },
  );
  const isSameForm = old.length === now.length && byPlace.every(({ before, after }) => /\d/.test(`${before}${after}`));
  return isSameForm ? byPlace : differencesOf(old, now);
}

/** The edits that turn a line into another. */
export function editsToward(text: string, target: string, line: number): WordEdit[] {
  const [own, wanted] = [wordsOf(text), [...target.matchAll(WORD)]];
  const offsetOf = (count: number) => own.slice(0, count).join('').length;
  return wordDifferences(text, target).map(({ before, after, beforeAt, afterAt }) => {
    const [first, last] = [wanted[afterAt], wanted[afterAt + after.length - 1]];
    const words = first && last && after.length ? target.slice(first.index, last.index + last[0].length) : '';
    return { line, from: offsetOf(beforeAt), to: offsetOf(beforeAt + before.length), words };
  });
}

/** For each of `lines` that was reworded, by its place, the wording of `others`. A line that only moved has none. */
export function otherWordings(lines: string[], others: string[]): Map<number, string> {
  const reworded = changedLines(lines, others);
  const wordings = new Map<number, string>();
  for (const { before, after, beforeAt } of differencesOf(lines, others)) {
    for (const [at, line] of before.entries()) {
      const own = reworded.filter((one) => one.before === line);
      const isInPlace = after.length === 1 && before.length === 1 && reworded.some((one) => one.after === after[0]);
      const wording =
        own.length > 0 && isInPlace ? after[0] : own.find((one) => after.includes(one.after ?? ''))?.after;
      if (wording !== undefined) wordings.set(beforeAt + at, wording);
    }
  }
  return wordings;
}
