import type { Span } from '../../core/coverage.ts';
import type { ChangedFile } from '../coverage/changed-file.ts';
import { languageOf } from '../coverage/languages.ts';
import type { Source } from '../coverage/source.ts';
import { holds, type Region, spanAt, wordsIn } from '../coverage/syntax.ts';
import { routineAt } from './routines.ts';

/** A changed function, handler, template or style rule: what is seen or unseen as one. */
export interface Unit extends Span {
  changed: ChangedFile;
  /** `top` is what a file does as it loads. */
  kind: 'function' | 'top' | 'markup' | 'style';
  name?: string;
  /** Code can reach it by its name alone. */
  isDeclared?: boolean;
  /** The places in it that changed. */
  offsets: number[];
  /** The words of its changed lines, in lower case, on the head and on the base. */
  words: { now: Set<string>; before: Set<string> };
}

type Place = Omit<Unit, 'changed' | 'offsets' | 'words'>;

const EVENT_ATTRIBUTE =
  /(?<=\s)(?:@|(?:v-|x-|hx-)?on:|(?:data-)?ng-(?=click|submit|change|key|dblclick|blur)|\((?=\w+\)=)|on(?=[a-z]+=\{))[\w.:|)-]+=(?:"[^"]*"|'[^']*'|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\})/g;

export const wordsOf = (text: string): string[] =>
  wordsIn(text.toLowerCase()).flatMap(({ key }) => (/[\p{L}\p{N}]/u.test(key) ? key : []));

/** The attribute of a template that says what an event does, if the offset is in one. */
export function eventAttributeAt({ bare }: Source, offset: number): Span | undefined {
  const from = Math.max(0, offset - 1000);
  return [...bare.slice(from, offset + 1000).matchAll(EVENT_ATTRIBUTE)]
    .map(({ 0: found, index }) => ({ start: from + index, end: from + index + found.length }))
    .find((span) => holds(span, offset));
}

/** A function with no name goes by its route or event. */
function nameOf(source: Source, { name, body }: Region): string | undefined {
  const binding = source.regions.find((one) => one.kind === 'binding' && one.body === body);
  return name ?? (binding && source.tokensIn(binding)[0]?.key);
}

function inCode(source: Source, innermost: Region): Place {
  let region = innermost.kind === 'binding' ? (source.regionAt(innermost.body as number) ?? innermost) : innermost;
  while (/^(?:branch|slight|binding)$/.test(region.kind)) region = source.parentOf(region) as Region;
  const { start, end, kind, isDeclared } = region;
  if (kind === 'function') return { start, end, kind, isDeclared, name: nameOf(source, region) };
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

function placeOf(changed: ChangedFile, offset: number): Place {
  const { source } = changed;
  const whole = { start: 0, end: source.text.length + 1 };
  const region = source.regionAt(offset);
  if (region) return inCode(source, region);
  if (/\.(?:sass|styl)$/.test(source.file) || source.kind === 'style') return { ...whole, kind: 'style' };
  const { template, grammar = '' } = languageOf(source.file);
  const isProgram = !template && !/^(?:|pug|haml|json|yaml|toml|ini|graphql|sql)$/.test(grammar);
  const handler = !isProgram && eventAttributeAt(source, offset);
  if (handler) return { ...handler, kind: 'function' };
  const routine = (isProgram || grammar === 'php') && routineAt(source, offset);
  if (routine) return { ...routine, kind: 'function' };
  const code = spanAt(source.php, offset);
  if (code && source.text.slice(code.start, code.end).includes('\n'))
    return { ...changedRun(changed, offset), kind: 'function' };
  return { ...whole, kind: isProgram ? 'top' : 'markup' };
}

/** The units that a change to a file touches. */
export function unitsOf(changed: ChangedFile): Unit[] {
  const units = new Map<string, Unit>();
  const diff = changed.hunks.flat();
  const wordsAt = (mark: string, first: number, last = first) =>
    diff
      .filter((one) => one.mark === mark && first <= one.number && one.number <= last)
      .flatMap(({ text }) => wordsOf(text));
  for (const [line, offsets] of changed.probes) {
    for (const offset of offsets) {
      const place = placeOf(changed, offset);
      const key = `${place.kind} ${place.start}`;
      const unit = units.get(key) ?? { ...place, changed, offsets: [], words: { now: new Set(), before: new Set() } };
      units.set(key, unit);
      if (!offsets.includes(unit.offsets.at(-1) ?? -1)) {
        for (const word of wordsAt('+', line)) unit.words.now.add(word);
        for (const word of wordsAt('-', changed.source.lines.lineAt(changedRun(changed, offset).start), line))
          unit.words.before.add(word);
      }
      unit.offsets.push(offset);
    }
  }
  return [...units.values()];
}

/** Whether nothing but wording changed in it. With `isProse`, only wording that shows wherever it is rendered. */
export const isReworded = ({ changed, offsets }: Unit, isProse = false): boolean =>
  offsets.every((offset) => {
    const wording = spanAt(changed.source.wordings, offset);
    return wording && (wording.isProse || !isProse) && !changed.source.insetAt(offset);
  });

export const textOf = ({ changed, start, end }: Unit): string => changed.source.bare.slice(start, end);
