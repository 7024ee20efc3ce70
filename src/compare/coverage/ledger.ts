import type { CoverageSink, FunctionCounts, Runtime, ServedCode } from '../../core/coverage.ts';
import { editedRules } from '../causes/source-edits.ts';
import { anchorsOf } from '../seen/anchors.ts';
import { newPhrases, searchable } from '../seen/phrases.ts';
import { hasWord } from '../seen/start-text.ts';
import { type ChangedUnit, changedUnits, isReworded } from '../seen/units.ts';
import { bySelector, rulesIn } from './by-selector.ts';
import type { ChangedFile } from './changed-file.ts';
import { isCountedByLine } from './counted-lines.ts';
import { type SentAttribute, sentAttributes } from './event-attributes.ts';
import { squeezed } from './markup.ts';
import { mayBe, pathIn, place, type SourceMapping, type SourceMappings } from './placing.ts';
import { type AnsweredRequest, answeredBy } from './route-leads.ts';
import { type CodeRegion, plain, spanAt } from './syntax.ts';

/** `entered`: its function was called, but began before the counting did, so its branches are not known. */
export const MARKS = { idle: 0, entered: 1, ran: 2 } as const;

/** What has been seen of one file. */
export interface FileHits {
  /** The best mark so far for each offset that some served code stands for. */
  marks: Map<number, number>;
  /** Where the parts start that were loaded: 0 for the whole file. */
  loaded: Set<number>;
  /** Its new phrases that were in an answer or on a screen. */
  phrases: Set<string>;
  /** In a language that is counted by line: whether each line that can run has. */
  lines: Map<number, boolean>;
  /** Where the routes start that have answered a request. */
  answered: Set<number>;
  /** Where the event attributes start that were set off. */
  triggered: Set<number>;
}

/** What ran and could not be traced to any file. */
export interface UntracedCode {
  scripts: { text: string; runtime: Runtime }[];
  sheets: number;
  /** Where some script did have a source map. */
  mapped: Set<Runtime>;
  mismatched: Set<ChangedFile>;
  blindSpot?: string;
}

/** How many phrases are sought in each answer: for the whole change, but at least so many for each unit. */
const [MOST_PHRASES, LEAST_PHRASES] = [2000, 10];

/** A page may carry code that it never runs. */
const PAGE_SCRIPT = /<script\b[^>]*>[\s\S]*?<\/script>/gi;

type CountedRange = FunctionCounts['ranges'][0];

/** The mark of each character. V8 leaves out the functions that it told of before and that have been idle since. */
function paint(length: number, counts: FunctionCounts[], known: Map<string, CountedRange>): Uint8Array {
  const told = counts.flatMap(({ ranges, isBlockCoverage }) => {
    const [whole] = ranges as [CountedRange];
    known.set(`${whole.startOffset}-${whole.endOffset}`, whole);
    return ranges.map((range) => ({ ...range, mark: range.count && (isBlockCoverage ? MARKS.ran : MARKS.entered) }));
  });
  const ranges = [...[...known.values()].map((range) => ({ ...range, mark: MARKS.idle })), ...told];
  ranges.sort((one, other) => one.startOffset - other.startOffset || other.endOffset - one.endOffset);
  const marks = new Uint8Array(length);
  for (const { startOffset, endOffset, mark } of ranges) marks.fill(mark, startOffset, endOffset);
  return marks;
}

const selectorsIn = (rule?: CodeRegion): number => rule?.name?.split(',').length ?? 1;

/** Gathers what ran of the changed files, from every page and process. */
export class CoverageLedger implements CoverageSink {
  readonly files: ChangedFile[];
  readonly units: ChangedUnit[];
  /** What the head's screens showed, as `searchable` gives it. */
  readonly screens = new Set<string>();
  readonly wants: CoverageSink['wants'];
  readonly untraced: UntracedCode = { scripts: [], sheets: 0, mapped: new Set(), mismatched: new Set() };
  /** The scripts that have changed files in them. */
  readonly traced: { text: string; placements: SourceMapping[] }[] = [];
  /** The changed event attributes of each file that only their events can show to have run. */
  readonly attributes: Map<ChangedFile, SentAttribute[]>;
  hits: Map<ChangedFile, FileHits>;
  readonly #phrases: Map<ChangedUnit, string[]>;
  readonly #anchors: Map<ChangedUnit, string[][]>;
  readonly #isInTree: (text: string) => boolean;
  readonly #placings = new WeakMap<ServedCode, Promise<SourceMappings>>();
  readonly #functions = new WeakMap<ServedCode, Map<string, CountedRange>>();

  constructor(files: ChangedFile[], isInTree: (text: string) => boolean) {
    this.files = files;
    this.#isInTree = isInTree;
    this.hits = new Map(
      files.map((file) => [
        file,
        {
          marks: new Map(),
          loaded: new Set(),
          phrases: new Set(),
          lines: new Map(),
          answered: new Set(),
          triggered: new Set(),
        },
      ]),
    );
    this.units = files.flatMap(changedUnits);
    const most = Math.max(LEAST_PHRASES, MOST_PHRASES / this.units.length);
    this.#phrases = new Map(this.units.map((unit) => [unit, newPhrases(unit, most)]));
    this.#anchors = new Map(this.units.map((unit) => [unit, anchorsOf(unit, most)]));
    this.attributes = new Map(files.map((file) => [file, sentAttributes(file)]));
    const watched = new Map([...this.attributes.values()].flat().map(({ watched }) => [watched.name, watched]));
    const has = (kind: RegExp, isStyle?: boolean) =>
      files.some(({ source }) => kind.test(source.kind) || source.insets.some((one) => one.isStyle === isStyle));
    this.wants = {
      scripts: has(/script|component|data/, false),
      lineFiles: files.flatMap(({ source: { file } }) => (isCountedByLine(file) ? file : [])),
      styles: has(/style/, true),
      pages: has(/page|component|data|foreign/) || this.units.some((unit) => isReworded(unit, true)),
      rules: editedRules(this.units),
      attributes: [...watched.values()],
    };
  }

  /** Returns a function that goes back to what has been seen by now. */
  checkpoint(): () => void {
    const copyOf = (hits: typeof this.hits) => new Map([...hits].map(([file, seen]) => [file, structuredClone(seen)]));
    const saved = copyOf(this.hits);
    return () => {
      this.hits = copyOf(saved);
    };
  }

  /** Where a script or a sheet has changed files in it. That is worked out once, and shown to `isNew`. */
  #placing(served: ServedCode, isNew: (placing: SourceMappings) => void): Promise<SourceMappings> {
    const placing =
      this.#placings.get(served) ??
      place(served, this.files).then((found) => {
        for (const file of found.mismatched) this.untraced.mismatched.add(file);
        isNew(found);
        return found;
      });
    this.#placings.set(served, placing);
    return placing;
  }

  #isUntraced(served: ServedCode, { placements, isMapped }: SourceMappings): boolean {
    return !isMapped && placements.length === 0 && !this.#isInTree(served.text);
  }

  #note({ changed, start, points }: SourceMapping, markAt: (offset: number) => number): void {
    const { marks, loaded } = this.hits.get(changed) as FileHits;
    loaded.add(start);
    for (const [served, original] of points) marks.set(original, Math.max(marks.get(original) ?? 0, markAt(served)));
  }

  async script(script: ServedCode, counts: FunctionCounts[], runtime: Runtime): Promise<void> {
    const { placements } = await this.#placing(script, (placing) => {
      if (placing.isMapped) this.untraced.mapped.add(runtime);
      if (placing.placements.length > 0) this.traced.push({ text: script.text, placements: placing.placements });
      const isInline = script.line !== undefined;
      if (!isInline && this.#isUntraced(script, placing)) this.untraced.scripts.push({ text: script.text, runtime });
    });
    if (placements.length === 0) return;
    const known = this.#functions.get(script) ?? new Map();
    this.#functions.set(script, known);
    const marks = paint(script.text.length, counts, known);
    for (const placement of placements) {
      const { source } = placement.changed;
      // A server that makes a page has not run the page's script.
      const isOfPage = ([, at]: [number, number]) => source.kind === 'script' && !placement.start && source.insetAt(at);
      this.#note({ ...placement, points: placement.points.filter((one) => !isOfPage(one)) }, (at) => marks[at] ?? 0);
    }
  }

  async sheet(sheet: ServedCode, usedRules: number[]): Promise<void> {
    const { placements } = await this.#placing(sheet, (placing) => {
      const isUntraced = this.#isUntraced(sheet, placing);
      if (!isUntraced && placing.placements.length + placing.mismatched.length === 0) return;
      const rules = rulesIn(sheet);
      const sent = new Map(rules.map((rule) => [rule.start, rule]));
      // A minifier merges rules that declare the same, and one selector's match says nothing of the other's.
      const isOwn = (rule?: CodeRegion, written?: CodeRegion) => rule && selectorsIn(rule) <= selectorsIn(written);
      for (const one of placing.placements)
        one.points = one.points.filter(([at, original]) => isOwn(sent.get(at), one.changed.source.regionAt(original)));
      if (isUntraced) this.untraced.sheets++;
      const unplaced = isUntraced ? this.files : placing.mismatched;
      placing.placements.push(
        ...unplaced.map((file) => bySelector(sheet, rules, file)).filter(({ points }) => points.length),
      );
    });
    // The browser places an at-rule at its condition.
    const keywordBefore = (at: number) => /@[\w-]+\s*$/.exec(sheet.text.slice(Math.max(0, at - 20), at))?.[0] ?? '';
    const used = new Set(usedRules.map((at) => at - keywordBefore(at).length));
    for (const placement of placements) this.#note(placement, (offset) => (used.has(offset) ? MARKS.ran : MARKS.idle));
  }

  lines(file: string, known: number[], ran: number[]): void {
    const [, hits] = [...this.hits].find(([{ source }]) => source.file === file) ?? [];
    for (const line of known) hits?.lines.set(line, hits.lines.get(line) ?? false);
    for (const line of ran) hits?.lines.set(line, true);
  }

  /** Takes in requests that the app has answered. `tree` tells where its routers are mounted. */
  answered(requests: AnsweredRequest[], tree: Map<string, string>): void {
    for (const [changed, { answered }] of this.hits) {
      const { regions, text, file } = changed.source;
      const units = this.units.filter((unit) => unit.changed === changed);
      // A changed constant counts once a route that uses it has answered.
      const matters = ({ start, end }: CodeRegion) =>
        units.some((unit) => unit.start === start || (unit.name && hasWord(text.slice(start, end), unit.name)));
      for (const route of regions.filter((one) => one.kind === 'route' && !answered.has(one.start) && matters(one)))
        if (requests.some(answeredBy(route.name as string, file, tree))) answered.add(route.start);
    }
  }

  #seek(text: string): void {
    for (const [unit, phrases] of this.#phrases) {
      const found = (this.hits.get(unit.changed) as FileHits).phrases;
      for (const phrase of [...phrases, ...(this.#anchors.get(unit)?.flat() ?? [])])
        if (!found.has(phrase) && text.includes(phrase)) found.add(phrase);
    }
  }

  hasPhrases(unit: ChangedUnit): boolean {
    return Boolean(this.#phrases.get(unit)?.length);
  }

  /** The new phrases of a unit that were in an answer or on a screen. */
  shownPhrases(unit: ChangedUnit): string[] {
    return (this.#phrases.get(unit) ?? []).filter((one) => this.hits.get(unit.changed)?.phrases.has(one));
  }

  /** For each changed place of a template that a server fills in: the text beside it that was in an answer. */
  shownAnchors(unit: ChangedUnit): string[][] {
    const { phrases, loaded } = this.hits.get(unit.changed) as FileHits;
    return loaded.has(0) ? [] : (this.#anchors.get(unit) ?? []).map((some) => some.filter((one) => phrases.has(one)));
  }

  fetched({ url, text }: ServedCode): void {
    this.#seek(searchable(text.replace(PAGE_SCRIPT, ' ')));
    const address = pathIn(url);
    const names = address.endsWith('/')
      ? [`${address}index.html`]
      : [address, `${address}.html`, `${address}/index.html`];
    const sent = plain(text);
    for (const [{ source, hasTwin }, { loaded }] of this.hits) {
      if (!/page|data|foreign/.test(source.kind)) continue;
      // A bundler rewrites a page's tags, and keeps the rest.
      const isKept = () => {
        const lines = source.text.split('\n').filter((line) => line.trim() && !/<(?:script|link|img)\b/.test(line));
        const markup = lines.filter((line) => line.includes('<'));
        return source.kind === 'page' && markup.every((line) => sent.includes(line.trim()));
      };
      const isNamed = names.some((name) => mayBe(name, source.file));
      if (sent === source.text ? isNamed || !hasTwin : isNamed && isKept()) loaded.add(0);
    }
  }

  shown(text: string): void {
    const read = squeezed(text);
    this.screens.add(read);
    this.#seek(read);
    for (const [{ source, probes }, { marks }] of this.hits) {
      for (const offset of source.parts.length > 0 ? [...probes.values()].flat() : []) {
        const { wording } = (!marks.has(offset) && !source.insetAt(offset) && spanAt(source.parts, offset)) || {};
        if (wording && read.includes(wording)) marks.set(offset, MARKS.ran);
      }
    }
  }

  triggered(name: string, value: string, text: string): void {
    for (const [changed, { triggered }] of this.hits)
      for (const { watched, is, start } of this.attributes.get(changed) ?? [])
        if (watched.name === name && is(value, text)) triggered.add(start);
  }

  blind(reason: string): void {
    this.untraced.blindSpot ??= reason;
  }
}
