import type { Control } from '../../core/control.ts';
import type { FileCoverage } from '../../core/coverage.ts';
import { escapeRegExp } from '../../core/text.ts';
import type { CoverageLedger } from './ledger.ts';
import type { RouteLead } from './route-leads.ts';
import type { SourceFile } from './source.ts';
import { type CodeRegion, containsOffset } from './syntax.ts';

/** How much each kind of evidence says that a control leads to some code. */
export const WEIGHTS = { handles: 100, calls: 60, named: 30, sameFile: 10, mentioned: 4 } as const;

const NEARBY_LINES = 4;
const MOST_LINES = 200;

/** What is known of the code in one file that has not run. */
interface UnrunCode {
  source: SourceFile;
  /** The functions around it, and those that name them. */
  functions: Set<CodeRegion>;
  callers: Set<CodeRegion>;
  /** Finds their names. */
  names?: RegExp;
  /** The text around it and around its callers, in lower case. */
  nearby: string;
}

function functionsAround(source: SourceFile, offset: number): CodeRegion[] {
  const around: CodeRegion[] = [];
  for (let region = source.regionAt(offset); region; region = source.parentOf(region)) {
    if (region.kind === 'function' || region.kind === 'constant') around.push(region);
  }
  return around;
}

function unrunCodeOf(source: SourceFile, changed: number[]): UnrunCode {
  const offsets = changed.map((offset) => {
    const region = source.regionAt(offset);
    return region?.kind === 'binding' ? (region.body as number) : offset;
  });
  const functions = new Set(offsets.flatMap((offset) => functionsAround(source, offset).slice(0, 2)));
  const names = new Set([...functions].flatMap(({ name }) => name ?? []));
  const mentions = source.tokens.filter(({ key }) => names.has(key)).map(({ start }) => start);
  const lines = source.text.toLowerCase().split('\n');
  const innermost = offsets.flatMap((offset) => functionsAround(source, offset)[0]?.start ?? []);
  const places = new Set([...offsets, ...innermost, ...mentions].map((offset) => source.lines.lineAt(offset)));
  return {
    source,
    functions,
    callers: new Set(mentions.flatMap((offset) => functionsAround(source, offset).slice(0, 1))),
    names: names.size > 0 ? new RegExp(`(?<![\\w$])(?:${[...names].map(escapeRegExp).join('|')})\\b`) : undefined,
    nearby: [...places]
      .flatMap((line) => lines.slice(Math.max(0, line - 1 - NEARBY_LINES), line + NEARBY_LINES))
      .join('\n'),
  };
}

/** Weighs the evidence that a control or a route leads to changed code that has not run. */
export class LeadScorer {
  readonly #ledger?: CoverageLedger;
  readonly #unrun: UnrunCode[];
  readonly #weights = new Map<string, number>();

  constructor(
    ledger: CoverageLedger | undefined,
    files: FileCoverage[],
    readonly routes: RouteLead[] = [],
  ) {
    this.#ledger = ledger;
    this.#unrun = files.flatMap(({ file, unexercised, unmeasured }) => {
      const changed = ledger?.files.find(({ source }) => source.file === file);
      const lines = [...unexercised, ...unmeasured].slice(0, MOST_LINES);
      const offsets = lines.flatMap((line) => (changed?.probes.get(line) ?? changed?.guarded.get(line))?.at(-1) ?? []);
      return changed && offsets.length > 0 ? unrunCodeOf(changed.source, offsets) : [];
    });
  }

  /** Finds a listener in the scripts that were served, and from there in the changed files. */
  #weighListener(code: string): number {
    const weights = this.#unrun.map(({ names }): number => (names?.test(code) ? WEIGHTS.calls : 0));
    for (const { source, nearby } of this.#unrun)
      if (source.kind === 'page' && nearby.includes(`"${code.toLowerCase()}"`)) weights.push(WEIGHTS.calls);
    for (const { text, placements } of this.#ledger?.traced ?? []) {
      const start = text.indexOf(code);
      for (const { changed, points } of start < 0 ? [] : placements) {
        const unrun = this.#unrun.find(({ source }) => source === changed.source);
        const [, original] =
          points.findLast(([served]) => containsOffset({ start, end: start + code.length }, served)) ?? [];
        if (!unrun || original === undefined) continue;
        const around = functionsAround(unrun.source, original);
        const isIn = (regions: Set<CodeRegion>) =>
          around.some((one) => regions.has(one) && this.#isHandler(one, points, start));
        weights.push(isIn(unrun.functions) ? WEIGHTS.handles : isIn(unrun.callers) ? WEIGHTS.calls : WEIGHTS.sameFile);
      }
    }
    return Math.max(0, ...weights);
  }

  /** A function around the listener, such as its component, is not the listener. */
  #isHandler(region: CodeRegion, points: [number, number][], start: number): boolean {
    const body = points.find(([, original]) => original >= (region.body ?? region.start) && original < region.end);
    return body !== undefined && body[0] >= start;
  }

  /** Whether the code that has not run, or else its file, has any of these words. */
  weighWords(words: string[]): number {
    const telling = words.map((word) => word.toLowerCase()).filter((word) => word.length > 1);
    const patterns = telling.map((word) => new RegExp(`(?<![\\w-])${escapeRegExp(word)}(?![\\w-])`, 'i'));
    const found = (text: string) => patterns.filter((pattern) => pattern.test(text)).length;
    const weightOf = ({ nearby, source }: UnrunCode) => {
      const near = found(`${nearby} ${source.file}`);
      return near > 0 ? WEIGHTS.named + near : Math.min(1, found(source.text)) * WEIGHTS.mentioned;
    };
    return Math.max(0, ...this.#unrun.map(weightOf));
  }

  /** Whether the source ties a route to the code that has not run. */
  leadsThere(route: string | undefined): boolean {
    const pathname = route?.replace(/[?#].*/, '') ?? '';
    return pathname !== '' && this.routes.some(({ pattern }) => pattern.test(pathname));
  }

  #answers(route: string | undefined): number {
    return this.leadsThere(route) ? WEIGHTS.calls : 0;
  }

  weighRoute(route: string): number {
    return this.#answers(route) + this.weighWords(route.split(/[/?#=]/));
  }

  weigh({ listeners, name, words, href, sendsTo }: Control): number {
    const byListener = listeners.map(({ code }) => {
      if (!this.#weights.has(code)) this.#weights.set(code, this.#weighListener(code));
      return this.#weights.get(code) as number;
    });
    const asksForIt = this.routes.some(({ word }) => word && listeners.some(({ code }) => code.includes(`/${word}`)));
    const byRoute = this.#answers(href ?? sendsTo) || (asksForIt ? WEIGHTS.named : 0);
    return (
      Math.max(byRoute, ...byListener) + this.weighWords([name, ...words, ...((href ?? sendsTo)?.split(/[/?#]/) ?? [])])
    );
  }
}
