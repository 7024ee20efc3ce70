import type { DiffLine, Span } from '../../core/coverage.ts';
import type { ChangedFile } from '../coverage/changed-file.ts';
import { eventAttributes } from '../coverage/event-attributes.ts';
import { languageOf } from '../coverage/languages.ts';
import { decidesSending } from '../coverage/markup.ts';
import type { SourceFile } from '../coverage/source.ts';
import { type CodeRegion, spanAt, wordsIn } from '../coverage/syntax.ts';
import { routineAt } from './routines.ts';

/** A changed function, handler, template or style rule: what is seen or unseen as one. */
export interface ChangedUnit extends Span {
  changed: ChangedFile;
  /** `top` is what a file does as it loads. */
  kind: 'function' | 'top' | 'markup' | 'style';
  name?: string;
  /** Code can reach it by its name alone. */
  isDeclared?: boolean;
  /** The places in it that changed. */
  offsets: number[];
  /** The lines at which they count. One for removed code may be the next after its place. */
  lines: number[];
  /** The words of its changed lines, in lower case, on the head and on the base. */
  words: { now: Set<string>; before: Set<string> };
}

const MOST_REMOVED = 20;

type UnitLocation = Omit<ChangedUnit, 'changed' | 'offsets' | 'lines' | 'words'>;

export const codeWords = (text: string): string[] =>
  wordsIn(text.toLowerCase()).flatMap(({ key }) => (/[\p{L}\p{N}]/u.test(key) ? key : []));

/** A function with no name goes by its route or event. */
function nameOf(source: SourceFile, { name, body }: CodeRegion): string | undefined {
  const binding = source.regions.find((one) => one.kind === 'binding' && one.body === body);
  return name ?? (binding && source.tokensIn(binding)[0]?.key);
}

function inCode(source: SourceFile, innermost: CodeRegion): UnitLocation {
  let region = innermost.kind === 'binding' ? (source.regionAt(innermost.body as number) ?? innermost) : innermost;
  while (/^(?:branch|slight|binding)$/.test(region.kind)) region = source.parentOf(region) as CodeRegion;
  const { start, end, kind, isDeclared } = region;
  if (kind === 'function') return { start, end, kind, isDeclared, name: nameOf(source, region) };
  if (kind === 'route') return { start, end, kind: 'function', name: `"${region.name?.split(' ')[1]}"` };
  if (kind === 'script' || kind === 'constant') return { start, end, kind: 'top', name: region.name };
  return { start, end, kind: 'style', name: region.name?.split('@')[0] };
}

/** In PHP, what stands outside any function answers requests too, so each run of changed lines is its own. */
function changedRun({ source: { lines, text }, probes }: ChangedFile, offset: number): Span {
  let [first, last] = [lines.lineAt(offset), lines.lineAt(offset)];
  while (probes.has(first - 1)) first--;
  while (probes.has(last + 1)) last++;
  return { start: lines.startOf(first), end: Math.min(text.length, lines.startOf(last + 1)) };
}

function placeOf(changed: ChangedFile, offset: number, handler?: Span): UnitLocation {
  const { source } = changed;
  const whole = { start: 0, end: source.text.length + 1 };
  const region = source.regionAt(offset);
  if (region) return inCode(source, region);
  if (/\.(?:sass|styl)$/.test(source.file) || source.kind === 'style') return { ...whole, kind: 'style' };
  const { template, grammar = '' } = languageOf(source.file);
  const isProgram = !template && !/^(?:|pug|haml|json|yaml|toml|ini|graphql|sql)$/.test(grammar);
  if (handler && !isProgram) return { ...handler, kind: 'function' };
  const routine = (isProgram || grammar === 'php') && routineAt(source, offset);
  if (routine) return { ...routine, kind: 'function' };
  const code = spanAt(source.php, offset);
  if (code && source.text.slice(code.start, code.end).includes('\n'))
    return { ...changedRun(changed, offset), kind: 'function' };
  return { ...whole, kind: isProgram ? 'top' : 'markup' };
}

/** The words of each added line, and those of the removed lines that it stands for. */
export function editsByLine(hunks: DiffLine[][]): Map<number, { now: string[]; before: string[] }> {
  const edits = new Map<number, { now: string[]; before: string[] }>();
  let removed: string[][] = [];
  for (const { mark, number, text } of hunks.flat()) {
    if (mark === '-') removed.push(codeWords(text));
    else if (mark === '+') edits.set(number, { now: codeWords(text), before: removed.shift() ?? [] });
    else removed = [];
    if (mark === '-') edits.set(number, { now: [], before: removed.slice(0, MOST_REMOVED).flat() });
    if (mark === '+') edits.get(number)?.before.push(...removed.slice(0, MOST_REMOVED).flat());
  }
  return edits;
}

/** The units that a change to a file touches. */
export function changedUnits(changed: ChangedFile): ChangedUnit[] {
  const { source, hunks, probes } = changed;
  const units = new Map<string, ChangedUnit>();
  const places = new Map<CodeRegion | string, UnitLocation>();
  const edits = editsByLine(hunks);
  const events = source.kind === 'script' ? [] : eventAttributes(source);
  for (const [line, offsets] of probes) {
    const touched = new Set<ChangedUnit>();
    for (const offset of offsets) {
      const handler = spanAt(events, offset);
      const near = source.regionAt(offset) ?? `${line} ${handler?.start} ${spanAt(source.php, offset)?.start}`;
      const place = places.get(near) ?? placeOf(changed, offset, handler);
      places.set(near, place);
      const key = `${place.kind} ${place.start}`;
      const words = { now: new Set<string>(), before: new Set<string>() };
      const unit = units.get(key) ?? { ...place, changed, offsets: [], lines: [], words };
      units.set(key, unit);
      unit.offsets.push(offset);
      touched.add(unit);
    }
    const { now = [], before = [] } = edits.get(line) ?? {};
    for (const { words, lines } of touched) {
      lines.push(line);
      for (const word of now) words.now.add(word);
      for (const word of before) words.before.add(word);
    }
  }
  return [...units.values()];
}

/** Whether nothing but wording changed in it. With `isProse`, only wording that shows wherever it is rendered. */
export const isReworded = ({ changed, offsets }: ChangedUnit, isProse = false): boolean =>
  offsets.every((offset) => {
    const wording = spanAt(changed.source.wordings, offset);
    return wording && (wording.isProse || !isProse) && !changed.source.insetAt(offset);
  });

/** The texts in which it changed. */
export const wordingsOf = ({ changed: { source }, offsets }: ChangedUnit): string[] =>
  offsets
    .flatMap((offset) => spanAt(source.wordings, offset) ?? [])
    .map(({ start, end }) => source.bare.slice(start, end));

/** Whether all of its effect is there to see once it has been rendered. */
export const isOnlyProse = (unit: ChangedUnit): boolean =>
  isReworded(unit, true) && !decidesSending(unit.changed.source.bare, unit.offsets);

/** For each selector of a style rule, the classes and ids that an element or those around it must have. */
export function namesWanted({ kind, name = '' }: ChangedUnit): string[][] {
  const selectors = kind === 'style' && name ? name.replace(/\([^)]*\)|\[[^\]]*\]/g, '').split(',') : [];
  return selectors.map((one) =>
    [...one.matchAll(/[.#]((?:\\.|[\w-])+)/g)].map(([, word = '']) => word.replaceAll('\\', '')),
  );
}

export const unitText = ({ changed, start, end }: ChangedUnit): string => changed.source.bare.slice(start, end);
