import { squeezed } from '../coverage/markup.ts';
import type { SourceFile } from '../coverage/source.ts';
import { blanked, spanAt, wordsIn } from '../coverage/syntax.ts';
import type { ChangedUnit } from './units.ts';

/** How many words a phrase has. A longer one can be told from its namesakes, and a shorter one survives formatting. */
const LENGTHS = [1, 2, 4, 8, 16];
/** Fewer bytes turn up in any long answer by chance. */
const SHORTEST = 6;
const MOST_WORDS = 500;
const ESCAPE = /&#?\w+;|\\(?:u[\da-f]{4}|[nrt])/gi;
const oldTexts = new WeakMap<SourceFile, string>();

/** Text as phrases are sought in it. Servers escape characters in ways of their own. */
export const searchable = (text: string): string => squeezed(text.replace(ESCAPE, ' '));

/** The runs of a unit's wording that the change brought into its file; at most `most`, from all over the unit. */
export function newPhrases({ changed: { source, old }, offsets }: ChangedUnit, most: number): string[] {
  // Code in an attribute is sent whether or not it runs, and the words around it would carry it into a phrase.
  if (offsets.every((offset) => source.insetAt(offset) ?? spanAt(source.directives, offset))) return [];
  const changedLines = new Set(offsets.map((offset) => source.lines.lineAt(offset)));
  const [first, last] = [Math.min(...changedLines), Math.max(...changedLines)];
  const near = { start: source.lines.startOf(first), end: source.lines.startOf(last + 1) };
  const phrases = new Set<string>();
  let room = MOST_WORDS;
  for (const { start, end } of source.wordings.filter((one) => one.end > near.start && one.start < near.end)) {
    const text = source.bare.slice(start, end).replace(ESCAPE, blanked);
    const words = wordsIn(text, start).filter(({ key }) => squeezed(key));
    for (const [at, word] of words.entries()) {
      // That a page has a script does not show that the script ran.
      if (!changedLines.has(source.lines.lineAt(word.start)) || source.insetAt(word.start) || room-- <= 0) continue;
      for (const length of LENGTHS) {
        const run = words.slice(Math.max(0, at - (length >> 1)), at + Math.ceil(length / 2));
        phrases.add(squeezed(run.map(({ key }) => key).join('')));
      }
    }
  }
  if (phrases.size > 0 && !oldTexts.has(old)) oldTexts.set(old, searchable(old.bare));
  const before = oldTexts.get(old) ?? '';
  const fresh = [...phrases].filter((one) => Buffer.byteLength(one) >= SHORTEST && !before.includes(one));
  const step = Math.ceil(fresh.length / most);
  return fresh.filter((_, at) => at % step === 0);
}
