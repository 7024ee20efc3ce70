import type { Touched, TouchedRule } from '../../core/touched.ts';
import type { ChangedFile } from '../coverage/changed-file.ts';
import { isBuildSetting, isDataOrLibrary, isPicture } from '../coverage/file-kinds.ts';
import type { SourceFile } from '../coverage/source.ts';
import { UNKNOWN_ASPECTS } from './aspects.ts';
import { touchedInLines } from './in-lines.ts';
import { type TouchedStyles, touchedInSheets } from './in-sheets.ts';

const ANYWHERE: TouchedRule = { selector: '', conditions: [], aspects: UNKNOWN_ASPECTS };
const MOST_RULES = 200;
const MOST_NAMES = 200;

const ACTS_ON_SCROLL =
  /\b(?:on)?scroll(?:Top|Left|Y|end)?\b|IntersectionObserver|inView|infinite\w*(?:scroll|query)|\bhas_?more\b/i;
const DRAWS = /<(?:img|svg|path|canvas|video|source)\b|\b(?:fill|stroke)(?:Style|Rect)\b|\bgetContext\(/;
const ACTS_ON_POINTER = /mouse(?:enter|over)|pointer(?:enter|over)|\bonFocus\b|["'@]focus(?:in)?\b/i;
const NAMES_A_TOOLTIP = /tooltip|data-tip|hover-?card|tippy/i;

const sheetsOf = ({ kind, text, insets }: SourceFile): string[] =>
  kind === 'style' ? [text] : insets.flatMap((inset) => (inset.isStyle ? inset.text : []));

function stylesOf({ source, old, hunks }: ChangedFile): TouchedStyles[] {
  if (/\.(?:sass|styl)$/.test(source.file) || (isBuildSetting(source.file) && /tailwind|postcss/.test(source.file)))
    return [{ rules: [ANYWHERE], names: [] }];
  const lines = source.text.split('\n');
  const inLines = (some: typeof hunks) =>
    some.map((hunk) => touchedInLines(hunk, lines, /style|theme|css|less/i.test(source.file)));
  const isInSheet = ({ number }: { number: number }) =>
    source.kind === 'style' ||
    source.insetAt(source.lines.startOf(number))?.isStyle ||
    /<style\b/.test(lines[number - 1] ?? '');
  try {
    const elsewhere = hunks.map((hunk) => hunk.filter((line) => !isInSheet(line)));
    return [touchedInSheets(sheetsOf(old), sheetsOf(source)), ...inLines(elsewhere)];
  } catch {
    return inLines(hunks);
  }
}

/** Rules of one place become one. Past the bound, those with a state of their own are kept, and the rest may be anywhere. */
function merged(rules: TouchedRule[]): TouchedRule[] {
  const byPlace = new Map<string, TouchedRule>();
  for (const rule of rules) {
    const place = [rule.selector, ...rule.conditions].join('\n');
    byPlace.set(place, {
      ...rule,
      aspects: [...new Set([...(byPlace.get(place)?.aspects ?? []), ...rule.aspects])].sort(),
    });
  }
  if (byPlace.size <= MOST_RULES) return [...byPlace.values()];
  const stateful = [...byPlace.values()].filter(
    ({ selector, conditions }) => conditions.length || selector.includes(':'),
  );
  return [...stateful.slice(0, MOST_RULES), ANYWHERE];
}

/** What a change touches. `others` are its files that are no code. */
export function touchedBy(files: ChangedFile[], others: string[]): Touched {
  const styles = files.flatMap(stylesOf);
  const rules = merged(styles.flatMap((one) => one.rules));
  const mentions = (pattern: RegExp) =>
    files.some(({ source, old }) => pattern.test(source.bare) || pattern.test(old.bare));
  const edits = (pattern: RegExp) =>
    files.some(({ hunks }) => hunks.flat().some(({ mark, text }) => mark !== ' ' && pattern.test(text)));
  const editsData =
    files.some(({ source }) => source.kind === 'data' || isDataOrLibrary(source.file)) ||
    others.some((file) => isPicture(file) || isDataOrLibrary(file));
  return {
    rules,
    names: [...new Set(styles.flatMap((one) => one.names))].slice(0, MOST_NAMES),
    scrolls: editsData || mentions(ACTS_ON_SCROLL) || edits(DRAWS),
    points: files.some(({ source }) => source.kind === 'data') || mentions(ACTS_ON_POINTER) || edits(NAMES_A_TOOLTIP),
  };
}
