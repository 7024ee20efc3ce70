import type { FileCoverage, Span } from '../../core/coverage.ts';
import { escapeRegExp } from '../../core/text.ts';
import type { ChangedFile } from './changed-file.ts';
import { hasLineRun, isCountedByLine, isInUntakenBranch } from './counted-lines.ts';
import { eventAttributes } from './event-attributes.ts';
import { type CoverageLedger, type FileHits, MARKS, type UntracedCode } from './ledger.ts';
import type { SourceFile } from './source.ts';
import { type CodeRegion, containsOffset, lastUpTo, spanAt } from './syntax.ts';
import { isHandlerBranch, wasStopped } from './turned-away.ts';

/** Whether it ran, or why that is not known. */
type RanOrUnknown = boolean | string;

const NO_MAP = 'No source map leads to it.';
const TEMPLATED = 'A template fills it in, and there is no source map.';
const INTERPRETED = 'A framework evaluates it from the page, which is not counted.';
const UNTRIGGERED = 'No event was seen to set off its attribute.';
const LEFT_OUT = 'Its source map leaves these lines out.';
const EARLY = 'It began to run before the counting did.';
const FOREIGN = 'Lines of its kind are not counted.';
const TABLED = 'It is an entry of a table, and only its words can show that it was used.';
const UNCOUNTED = 'No server ran it, or it only holds values or markup.';

/** Whether a script with no map may have been made from this file, by the strings and property names that they share. */
function resembles(text: string, { tokens }: SourceFile): boolean {
  const lasting = tokens.filter(({ key }, at) => key.startsWith('"') || tokens[at - 1]?.key === '.');
  const words = [...new Set(lasting.map(({ key }) => key.replaceAll('"', '')))].filter((word) =>
    /^[^./]{4}/.test(word),
  );
  const sample = words.slice(0, 40);
  return sample.length > 2 && sample.filter((word) => text.includes(word)).length >= 0.7 * sample.length;
}

/** What the marks in one file say about any place in it. */
class FileHitsReader {
  readonly #changed: ChangedFile;
  readonly #source: SourceFile;
  readonly #seen: FileHits;
  readonly #untraced: UntracedCode;
  readonly #attributes: Span[];
  readonly #points = new Map<CodeRegion | undefined, number[]>();
  #unseenScript?: RanOrUnknown;
  #events?: Span[];
  #withOtherEdits?: Set<CodeRegion | undefined>;

  constructor(changed: ChangedFile, seen: FileHits, { untraced, attributes }: CoverageLedger) {
    this.#attributes = attributes.get(changed) ?? [];
    this.#changed = changed;
    this.#source = changed.source;
    this.#seen = seen;
    this.#untraced = untraced;
    for (const offset of [...seen.marks.keys()].sort((one, other) => one - other)) {
      const region = this.#source.regionAt(offset);
      this.#points.set(region, this.#points.get(region) ?? []);
      this.#points.get(region)?.push(offset);
    }
  }

  #markOf = (offset: number): number => this.#seen.marks.get(offset) ?? MARKS.idle;

  /** Code that no loaded script was traced to was not loaded, unless it may be in one that could not be traced. */
  #whyUnseen(): RanOrUnknown {
    const { scripts, mapped, mismatched, blindSpot } = this.#untraced;
    if (mismatched.has(this.#changed)) return 'Its source map is of another text than the file has.';
    if (this.#source.file.endsWith('.astro')) return NO_MAP;
    const mayHideIt = scripts.some(({ text, runtime }) => !mapped.has(runtime) || resembles(text, this.#source));
    return mayHideIt ? NO_MAP : (blindSpot ?? false);
  }

  #unseen(): RanOrUnknown {
    this.#unseenScript ??= this.#whyUnseen();
    return this.#unseenScript;
  }

  /** Vue makes a template's fixed attributes as its file loads, and the outermost element only as it renders. */
  #isRendered(): boolean {
    const { file, text } = this.#source;
    const points = this.#points.get(undefined) ?? [];
    const outermost = file.endsWith('.vue')
      ? points.find((one) => /^<(?!script|style|template>|\/)/.test(text.slice(one, one + 10)))
      : undefined;
    return (outermost === undefined ? points : [outermost]).some(this.#markOf);
  }

  #markup(offset: number): RanOrUnknown {
    const { kind, lines, text } = this.#source;
    const isLoaded = this.#seen.loaded.has(0);
    const attribute = spanAt(this.#attributes, offset);
    // Vue takes such an attribute off its element, so one that no event came to may still have run.
    if (attribute) return this.#seen.triggered.has(attribute.start) || UNTRIGGERED;
    if (kind === 'component') {
      const own = (this.#points.get(undefined) ?? []).filter((one) => lines.lineAt(one) === lines.lineAt(offset));
      if (own.length > 0) return own.every(this.#markOf) && this.#isRendered();
      return isLoaded ? LEFT_OUT : this.#unseen();
    }
    const part = isLoaded ? spanAt(this.#source.parts, offset) : undefined;
    if (part) return part.wording ? this.#markOf(offset) === MARKS.ran : INTERPRETED;
    if (isLoaded) return true;
    if (kind === 'data') return 'The browser did not fetch it, and no source map leads to it.';
    if (isCountedByLine(this.#source.file)) return hasLineRun(this.#source, this.#seen.lines, offset) ?? UNCOUNTED;
    if (kind === 'foreign') return FOREIGN;
    return /\{\{|\{%|<%|<\?|\$\{/.test(text) || !/<(?:html|!doctype|body)/i.test(text) ? TEMPLATED : false;
  }

  /** An at-rule counts by the style rules that it holds, or that name it. */
  #atRule(region: CodeRegion): RanOrUnknown {
    const { regions, text } = this.#source;
    const name = region.name && new RegExp(`(?<![\\w-])${escapeRegExp(region.name)}(?![\\w-])`);
    const isUser = ({ start, end }: CodeRegion) =>
      name ? name.test(text.slice(start, end)) : containsOffset(region, start);
    const outcomes = regions.filter((one) => one.kind === 'rule' && isUser(one)).map((one) => this.#style(one, true));
    return outcomes.includes(true) || (outcomes[0] ?? 'Only style rules are counted, and none here stands for it.');
  }

  #style(region: CodeRegion, isLoaded: boolean): RanOrUnknown {
    if (region.kind === 'at-rule' && isLoaded) return this.#atRule(region);
    const points = this.#points.get(region) ?? [];
    if (region.kind === 'sheet' && isLoaded) return true;
    if (points.length > 0) return points.some(this.#markOf);
    return isLoaded || this.#untraced.sheets > 0 || this.#untraced.mismatched.has(this.#changed) ? NO_MAP : false;
  }

  #usesOf(constant: CodeRegion): Span[] {
    return this.#source.tokens.filter(({ key, start }) => key === constant.name && !containsOffset(constant, start));
  }

  /** A constant counts once it is used, where this file is what uses it. */
  #constant(region: CodeRegion): RanOrUnknown {
    const uses = this.#usesOf(region);
    const outside = uses.filter(({ start }) => this.#source.regionAt(start)?.kind !== 'constant');
    if (outside.length < uses.length || uses.length === 0)
      return this.#code(this.#source.parentOf(region) as CodeRegion, 0);
    return uses.some(({ start }) => this.at(start) === true);
  }

  #code(region: CodeRegion, offset: number): RanOrUnknown {
    const all = this.#points.get(region) ?? [];
    if (region.kind === 'constant') return this.#constant(region);
    // Tying a function to an event or a route shows nothing until the function is called.
    if (region.kind === 'binding') return this.at(region.body as number);
    if (region.kind === 'route') return this.#seen.answered.has(region.start);
    const { lines } = this.#source;
    const isBeside = (other?: number) => other !== undefined && lines.lineAt(other) === lines.lineAt(offset);
    if (region.kind === 'script') {
      const own = all.some(isBeside) ? all.filter(isBeside) : all;
      return own.length === 0 || own.some(this.#markOf);
    }
    // A minifier folds such a branch into its condition.
    if (region.kind === 'slight' && all.length === 0)
      return this.#code(this.#source.parentOf(region) as CodeRegion, offset);
    // The name of a function is also mapped from the code that only declares it.
    const inBody = all.filter((one) => one >= (region.body ?? 0));
    const points = inBody.length > 0 ? inBody : all;
    const index = lastUpTo(points, offset, Number);
    const [before, after] = [points[index], points[index + 1]];
    const nearest = isBeside(before) ? before : (after ?? before);
    const mark = nearest === undefined ? MARKS.idle : this.#markOf(nearest);
    if (mark !== MARKS.entered) return mark === MARKS.ran;
    const mayHaveLeft = this.#source
      .tokensIn({ start: region.start, end: lines.startOf(lines.lineAt(offset)) })
      .some(({ key }) => /^(?:return|throw|await|yield)$/.test(key));
    return (region.kind === 'function' && !mayHaveLeft) || EARLY;
  }

  /** Loading a table of sentences shows none of them. */
  #isRewordedTable(region: CodeRegion, offset: number): boolean {
    const isProse = (place: number) => spanAt(this.#source.wordings, place)?.isProse;
    if (this.#source.kind !== 'script' || !isProse(offset)) return false;
    this.#withOtherEdits ??= new Set(
      [...this.#changed.probes.values()].flat().flatMap((one) => (isProse(one) ? [] : [this.#source.regionAt(one)])),
    );
    return !this.#withOtherEdits.has(region);
  }

  at(offset: number): RanOrUnknown {
    const source = this.#source;
    if (this.#changed.unread) return this.#changed.unread;
    if (!source.isParsed) return 'It could not be parsed.';
    const [region, inset] = [source.regionAt(offset), source.insetAt(offset)];
    if (!region) return this.#markup(offset);
    const { loaded, marks } = this.#seen;
    const isCompiled = !inset || source.kind === 'component';
    const isLoaded = loaded.has(inset?.start ?? 0) || (isCompiled && loaded.has(0) && (!inset || marks.size > 0));
    if (!isLoaded && inset?.isTemplated && !isCompiled) return TEMPLATED;
    if (/^(?:sheet|rule|at-rule)$/.test(region.kind)) return this.#style(region, isLoaded);
    if (!isLoaded) return isCompiled ? this.#unseen() : false;
    const ran = this.#code(region, offset);
    return ran === true && this.#isRewordedTable(region, offset) ? TABLED : ran;
  }

  #wasEntered(region: CodeRegion): boolean {
    if (region.kind === 'branch' || region.kind === 'slight')
      return !isHandlerBranch(this.#source, region) || this.#hasRun(region)
        ? this.#wasEntered(this.#source.parentOf(region) as CodeRegion)
        : false;
    return region.kind === 'script' ? this.#code(region, 0) === true : this.#hasRun(region);
  }

  #hasRun(region: CodeRegion): boolean {
    return (this.#points.get(region) ?? []).some((one) => one >= (region.body ?? 0) && this.#markOf(one));
  }

  /** Whether a place that did not run is only a way not taken, within code that did. */
  isPassedBy(offset: number): boolean {
    const source = this.#source;
    const region = source.regionAt(offset);
    if (!region && this.#seen.lines.size > 0) return isInUntakenBranch(source, this.#seen.lines, offset);
    if (this.#seen.loaded.size === 0) return false;
    if (!region) {
      const isRendered = source.kind === 'page' || this.#isRendered();
      this.#events ??= eventAttributes(source);
      return isRendered && this.#seen.loaded.has(0) && !spanAt(this.#events, offset);
    }
    if (region.kind === 'constant') {
      const uses = this.#usesOf(region);
      return uses.some(({ start }) => source.regionAt(start)?.kind !== 'constant' && this.isPassedBy(start));
    }
    if (!/^(?:branch|slight|function)$/.test(region.kind) || !this.#wasEntered(region)) return false;
    // A branch that lies past the place where its function was stopped was never come to.
    let outermost = { region, start: offset };
    while (/^(?:branch|slight)$/.test(outermost.region.kind)) {
      const { guard, start } = outermost.region;
      outermost = { region: source.parentOf(outermost.region) as CodeRegion, start: guard?.start ?? start - 1 };
    }
    const isComeTo = outermost.region !== region && this.#code(outermost.region, outermost.start) !== false;
    return isComeTo || outermost.region.kind !== 'function' || !wasStopped(source, outermost.region, outermost.start);
  }

  /** How each function and branch fared in which a line changed: it ran if something in it that changed ran. */
  line(probes: number[]): { offset: number; outcome: RanOrUnknown }[] {
    const groups = new Map<Span | undefined, { offset: number; outcome: RanOrUnknown }>();
    for (const offset of probes) {
      let region = this.#source.regionAt(offset);
      while (region?.kind === 'slight') region = this.#source.parentOf(region);
      const group = region ?? spanAt(this.#attributes, offset) ?? spanAt(this.#source.parts, offset);
      if (groups.get(group)?.outcome !== true) groups.set(group, { offset, outcome: this.at(offset) });
    }
    return [...groups.values()];
  }
}

/** A changed place in code that is not known to have been entered. */
export interface UnprovenLine {
  line: number;
  offset: number;
  /** Counts do not rule out that it ran, so its effects may show that it did. */
  mayShow: boolean;
}

/** What the counts say of one changed file. */
export interface MeasuredFile {
  changed: ChangedFile;
  coverage: FileCoverage;
  isLoaded: boolean;
  doubts: UnprovenLine[];
}

function measured(changed: ChangedFile, seen: FileHits, ledger: CoverageLedger): MeasuredFile {
  const reading = new FileHitsReader(changed, seen, ledger);
  const isLoaded = seen.loaded.size + seen.lines.size > 0;
  const places = [...changed.probes].flatMap(([line, probes]) => reading.line(probes).map((one) => ({ ...one, line })));
  const byLine = new Map<number, RanOrUnknown>();
  for (const { line, outcome } of places)
    if (outcome === false || (byLine.get(line) ?? true) === true) byLine.set(line, outcome);
  for (const [line, offsets] of [...byLine.values()].includes(true) ? changed.guarded : [])
    if (offsets.some((offset) => reading.at(offset) === false)) byLine.set(line, false);
  const outcomes = [...byLine].sort(([one], [other]) => one - other).map(([line, outcome]) => ({ line, outcome }));
  const linesWith = (test: (outcome: RanOrUnknown) => boolean) =>
    outcomes.filter(({ outcome }) => test(outcome)).map(({ line }) => line);
  const doubts = places
    .filter(({ offset, outcome }) =>
      outcome === false || outcome === LEFT_OUT ? !reading.isPassedBy(offset) : outcome !== true && outcome !== EARLY,
    )
    // Code that nothing loaded may have gone into a page as that was built.
    .map(({ line, offset, outcome }) => ({
      line,
      offset,
      mayShow: outcome !== false || (!isLoaded && changed.source.kind !== 'style'),
    }));
  const coverage = {
    file: changed.source.file,
    executed: linesWith((outcome) => outcome === true),
    unexercised: linesWith((outcome) => outcome === false),
    unmeasured: linesWith((outcome) => typeof outcome === 'string'),
    reason: outcomes.map(({ outcome }) => outcome).find((outcome) => typeof outcome === 'string'),
    hunks: changed.hunks,
  };
  return { changed, coverage, isLoaded, doubts };
}

/** Which of each file's changed lines have run so far. */
export const measure = (ledger: CoverageLedger): MeasuredFile[] =>
  [...ledger.hits].map(([changed, seen]) => measured(changed, seen, ledger));

/** Lines that no count could have found are not known to have been idle. */
export function asUnmeasured(coverage: FileCoverage, lines: Set<number>, reason: string): FileCoverage {
  const moved = coverage.unexercised.filter((line) => lines.has(line));
  if (moved.length === 0) return coverage;
  return {
    ...coverage,
    unexercised: coverage.unexercised.filter((line) => !lines.has(line)),
    unmeasured: [...coverage.unmeasured, ...moved].sort((one, other) => one - other),
    reason: coverage.reason ?? reason,
  };
}
