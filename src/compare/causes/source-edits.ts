// The change as a reviewer counts it: each edited rule, function, or run of lines in a template.
import type { EditedRule } from '../../core/change-group.ts';
import type { Span } from '../../core/coverage.ts';
import type { SourceFile } from '../coverage/source.ts';
import { type CodeRegion, containsOffset } from '../coverage/syntax.ts';
import { type ChangedUnit, editsByLine, isReworded } from '../seen/units.ts';
import { movesNothing, onlyMoves } from '../touched/aspects.ts';

/** What an edit to a style can do to the elements that it matches. */
export interface StyleEffects {
  paints: boolean;
  moves: boolean;
  /** It can show, hide or reword text. */
  rewords: boolean;
  /** It draws beyond their boxes. */
  spills: boolean;
}

export interface SourceEdit {
  file: string;
  /** The changed lines, in order. */
  lines: number[];
  unit: ChangedUnit;
  /** Set for a style whose elements a page can find. */
  rule?: EditedRule;
  effects?: StyleEffects;
}

const TAG = /<[^>]*>/g;
const DECLARATION = /([\w$-]+)\s*:\s*([^;{}]+)(?=[;}])/g;

const textOf = ({ text }: SourceFile, { start, end }: Span): string => text.slice(start, end);
const rulesOf = ({ regions }: SourceFile): CodeRegion[] => regions.filter(({ kind, name }) => kind === 'rule' && name);

/** The properties whose values differ between the rules of one name on the two sides. */
function editedProperties({ changed: { source, old } }: ChangedUnit, name?: string): string[] {
  const [now, before] = [source, old].map((file) =>
    rulesOf(file)
      .filter((rule) => rule.name === name)
      .flatMap((rule) => [...textOf(file, rule).matchAll(DECLARATION)])
      .map(([, property, value = '']) => `${property}:${value.replace(/\s+/g, '')}`),
  ) as [string[], string[]];
  const differing = [...now.filter((one) => !before.includes(one)), ...before.filter((one) => !now.includes(one))];
  return differing.map((one) => one.split(':')[0] ?? '');
}

/** With no property known, it may do anything. */
function effectsOf(properties: string[]): StyleEffects {
  const has = (test: (property: string) => boolean) => properties.length === 0 || properties.some(test);
  return {
    paints: has((one) => !onlyMoves(one)),
    moves: has((one) => !movesNothing(one)),
    rewords: has((one) => /^(?:display|visibility|content|text-transform)$/.test(one)),
    spills: has((one) => /shadow|outline|filter|content/.test(one)),
  };
}

function mediaAround(source: SourceFile, region: CodeRegion | undefined): string[] {
  if (!region) return [];
  // A query that a preprocessor fills in cannot be asked.
  const query = /^@media\s([^{$#@]+)\{/.exec(textOf(source, region))?.[1];
  return [...(query ? [query] : []), ...mediaAround(source, source.parentOf(region))];
}

/** The rules that an edit outside any rule is about: those under an edited condition, or those that it removed. */
function rulesAffected({ changed: { source, old }, start, end }: ChangedUnit, region?: CodeRegion): CodeRegion[] {
  if (region?.kind === 'at-rule' && region.name) return [];
  const kept = new Set(rulesOf(source).map(({ name }) => name));
  const removed = rulesOf(old).filter(({ name }) => !kept.has(name));
  if (removed.length > 0 || region?.kind !== 'at-rule') return removed;
  return rulesOf(source).filter((rule) => rule.start >= start && rule.end <= end);
}

function styleOf(unit: ChangedUnit): Pick<SourceEdit, 'rule' | 'effects'> {
  const { source } = unit.changed;
  const region = source.regionAt(unit.offsets[0] ?? unit.start);
  const isRule = region?.kind === 'rule';
  const rules = isRule ? [region] : rulesAffected(unit, region);
  const selector = [...new Set(rules.flatMap(({ name }) => name?.split('@')[0] || []))].join(', ');
  const id = `${source.file} ${unit.start}`;
  return {
    rule: selector ? { id, selector, media: isRule ? mediaAround(source, region) : [] } : undefined,
    effects: effectsOf(rules.flatMap(({ name }) => editedProperties(unit, name))),
  };
}

/** A unit for each run of changed lines. */
function splitByLines(unit: ChangedUnit): ChangedUnit[] {
  const { source, hunks } = unit.changed;
  const wordsByLine = editsByLine(hunks);
  const runs: ChangedUnit[] = [];
  let last = -Infinity;
  for (const offset of unit.offsets.toSorted((one, other) => one - other)) {
    const line = source.lines.lineAt(offset);
    if (line > last + 1) runs.push({ ...unit, offsets: [], words: { now: new Set(), before: new Set() } });
    const { offsets, words } = runs.at(-1) as ChangedUnit;
    offsets.push(offset);
    for (const side of line > last ? (['now', 'before'] as const) : []) {
      for (const word of wordsByLine.get(line)?.[side] ?? []) words[side].add(word);
    }
    last = line;
  }
  return runs;
}

/** The edits to a template, or to a function's wording, are as unrelated as those to two files. Its logic is one. */
function separateEdits(unit: ChangedUnit): ChangedUnit[] {
  if (unit.kind === 'style') return [unit];
  const runs = splitByLines(unit);
  const logic = unit.kind === 'markup' ? [] : runs.filter((run) => !isReworded(run));
  const joined = (side: 'now' | 'before') => new Set(logic.flatMap(({ words }) => [...words[side]]));
  const whole = {
    ...unit,
    offsets: logic.flatMap(({ offsets }) => offsets),
    words: { now: joined('now'), before: joined('before') },
  };
  return [...runs.filter((run) => !logic.includes(run)), ...(logic.length > 0 ? [whole] : [])];
}

/** Whether an edit can do no more than put its own words on the screen. In a template, its tags are as they were. */
export function onlyRewords({ unit, lines }: SourceEdit): boolean {
  const edited = unit.changed.hunks.flat().filter(({ number }) => lines.includes(number));
  const tagsOf = (mark: string) =>
    edited.flatMap((line) => (line.mark === mark && line.text.match(TAG)) || []).join('');
  return isReworded(unit, true) && tagsOf('-') === tagsOf('+');
}

/** A query that came with all of its rules is no edit beside theirs. */
function onlyWraps({ kind, changed, offsets }: ChangedUnit, units: ChangedUnit[]): boolean {
  const region = kind === 'style' ? changed.source.regionAt(offsets[0] ?? 0) : undefined;
  if (region?.kind !== 'at-rule' || region.name) return false;
  const inner = rulesOf(changed.source).filter(({ start }) => containsOffset(region, start));
  const isNew = ({ start }: CodeRegion) =>
    units.some((one) => one.changed === changed && one.offsets.some((offset) => offset === start));
  return inner.length > 0 && inner.every(isNew);
}

export function sourceEdits(units: ChangedUnit[]): SourceEdit[] {
  return units
    .filter((unit) => !onlyWraps(unit, units))
    .flatMap(separateEdits)
    .map((unit) => {
      const { source, probes } = unit.changed;
      const own = new Set(unit.offsets);
      const lines = [...probes].flatMap(([line, offsets]) => (offsets.some((one) => own.has(one)) ? line : []));
      return {
        file: source.file,
        lines: lines.sort((one, other) => one - other),
        unit,
        ...(unit.kind === 'style' && styleOf(unit)),
      };
    });
}

/** More than these are a rewrite, in which no one rule is worth naming. */
const MOST_RULES = 200;

export function editedRules(units: ChangedUnit[]): EditedRule[] {
  const styles = units.filter(({ kind }) => kind === 'style');
  return styles.length > MOST_RULES ? [] : styles.flatMap((unit) => styleOf(unit).rule ?? []);
}
