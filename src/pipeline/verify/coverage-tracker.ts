import picomatch from 'picomatch';
import { resolveChange } from '../../app/change.ts';
import { type EditedFiles, readEdits } from '../../app/coverage/edited-files.ts';
import type { FlowContext } from '../../browser/flow/flow-context.ts';
import { pageControls } from '../../browser/reach/page-controls.ts';
import { pause } from '../../browser/waiting/wait.ts';
import { changedFile } from '../../compare/coverage/changed-file.ts';
import { isCode, isDataOrLibrary, isPicture } from '../../compare/coverage/file-kinds.ts';
import { LeadScorer } from '../../compare/coverage/leads.ts';
import { CoverageLedger } from '../../compare/coverage/ledger.ts';
import { type RouteLead, routeLeads } from '../../compare/coverage/route-leads.ts';
import { speaksOfAccess } from '../../compare/coverage/turned-away.ts';
import { AppParts } from '../../compare/seen/app-parts.ts';
import type { PathDifference } from '../../compare/seen/differences.ts';
import { searchable } from '../../compare/seen/phrases.ts';
import { type ChangedUnit, isOnlyProse, wordingsOf } from '../../compare/seen/units.ts';
import { decideWhatWasSeen } from '../../compare/seen/what-was-seen.ts';
import { touchedBy } from '../../compare/touched/touched.ts';
import type { Capture } from '../../core/capture.ts';
import type { Change, ServedApp } from '../../core/change.ts';
import type { Context } from '../../core/context.ts';
import type { PageControls } from '../../core/control.ts';
import type { ChangeCoverage, FileCoverage } from '../../core/coverage.ts';
import { type Cell, checkedCells, finalAttempts } from '../../core/run.ts';
import type { Runbook } from '../../core/runbook.ts';
import type { Touched } from '../../core/touched.ts';
import { swallow } from '../../host/debug-log.ts';
import type { CapturesByCell } from '../../store/capture-cache.ts';
import { answeredIn, PathObstacles } from './reach/obstacles.ts';

const NAMED_OUTSIDE = 'The configuration lists it under "outsideApp".';
/** They tell how the app starts, and where its packages are. */
const MANIFEST = /(?:^|\/)(?:package\.json|composer\.json|go\.mod|pyproject\.toml|Gemfile|Cargo\.toml|Makefile)$/;

function differenceOf(cell: Cell): PathDifference {
  const [[base], [head]] = [finalAttempts(cell, 'base'), finalAttempts(cell)];
  const isMended = base?.outcome === 'failed' && head?.outcome === 'passed';
  const moved = cell.comparison?.moved ?? [];
  return {
    routes: head ? pathsOf(head) : [],
    moved: isMended && moved.length === 0 ? [{ kind: 'status' }] : moved,
  };
}

export function pathsOf({ requests, pageState }: Capture): string[] {
  const addresses = [...requests.map(({ url }) => url).filter((url) => !url.includes('_rsc=')), pageState?.url ?? ''];
  const anywhere = 'http://app';
  return addresses.filter((url) => url && URL.canParse(url, anywhere)).map((url) => new URL(url, anywhere).pathname);
}

const screensOf = (captures: Capture[]): Set<string> =>
  new Set(
    captures.flatMap(({ steps }) => steps).map(({ reading }) => [reading?.title, ...(reading?.text ?? [])].join(' ')),
  );

/** Follows which of a change's lines the head has run, and which controls were left on its pages. */
export class CoverageTracker {
  /** False where there is no diff to go by. */
  readonly knowsChange: boolean;
  /** Absent if no code changed. */
  readonly ledger?: CoverageLedger;
  readonly touched: Touched;
  /** What each flow ended on, by its label. */
  readonly pages = new Map<string, PageControls>();
  readonly obstacles = new PathObstacles();
  /** How the head is started, once that is known. */
  runbook?: Runbook;
  /** Whether the controls of each page are noted even once the change has been seen, to find a sign-in among them. */
  notesAllPages = false;
  readonly #edits?: EditedFiles;
  readonly #excused: string[];
  #parts?: AppParts;
  #tree?: Map<string, string>;
  readonly #routeLeads = new Map<string, RouteLead[]>();

  private constructor(knowsChange: boolean, excused: string[] = [], ledger?: CoverageLedger, edits?: EditedFiles) {
    this.knowsChange = knowsChange;
    this.#excused = excused;
    this.ledger = ledger;
    this.#edits = edits;
    this.touched = touchedBy(ledger?.files ?? [], edits?.others ?? []);
  }

  /** Without a `built` change the apps are the user's own, and are taken to be the working tree and its base. */
  static async open(
    context: Context,
    built: Change | undefined,
    outsideApp: (change: Change) => Promise<string[]>,
  ): Promise<CoverageTracker> {
    const change = built ?? (await resolveChange({ ...context, emit() {} }, {}).catch(swallow));
    if (!change?.base) return new CoverageTracker(Boolean(built?.identical));
    const globs = (await outsideApp(change)).map((glob) => glob.replace(/^\.?\/|\/$/g, ''));
    const isExcused = picomatch(
      globs.flatMap((glob) => (glob ? [glob, `${glob}/**`] : [])),
      { dot: true },
    );
    const edits = await readEdits(context, change, (file) => isCode(file) && !isExcused(file));
    const excused = edits.others.filter(isCode);
    const changed = edits.files.flatMap((file) => changedFile(file) ?? []);
    if (changed.length === 0) return new CoverageTracker(Boolean(built), excused, undefined, edits);
    const ledger = new CoverageLedger(changed, edits.isInTree);
    if (!built) ledger.blind('The browser did not load it, and a server that Looksee did not start is not watched.');
    return new CoverageTracker(true, excused, ledger, edits);
  }

  /** What has been seen of the change. With the compared `cells`, what differs between their sides counts too. */
  coverage(cells: Cell[] = []): ChangeCoverage {
    const compared = checkedCells({ cells });
    const { files = [], outside = [] } = this.ledger
      ? decideWhatWasSeen(this.ledger, {
          parts: this.#parts,
          differences: compared.map(differenceOf),
          editsPictures: this.#edits?.others.some(isPicture) ?? false,
          editsData: this.#edits?.others.some(isDataOrLibrary) ?? false,
          baseScreens: [...screensOf(compared.flatMap((cell) => finalAttempts(cell, 'base')))].map(searchable),
        })
      : {};
    return { files, outside: [...outside, ...this.#excused.map((file) => ({ file, reason: NAMED_OUTSIDE }))] };
  }

  /** The changed files that are no code. */
  get otherFiles(): string[] {
    return this.#edits?.others ?? [];
  }

  files(): FileCoverage[] {
    return this.coverage().files;
  }

  #isWhole({ file, unexercised, unmeasured, unseen }: FileCoverage): boolean {
    const isProse = () => this.ledger?.units.every((unit) => unit.changed.source.file !== file || isOnlyProse(unit));
    return unexercised.length + unmeasured.length === 0 || Boolean(!unseen && isProse());
  }

  /** Whether a search could show no more of the change: its code has run, and its new wording has been seen. */
  isSatisfied(): boolean {
    return this.knowsChange && this.files().every((file) => this.#isWhole(file));
  }

  /** Whether some of the change is unseen, beside style rules that nothing in the source could match. */
  isWorthSeeking(cells: Cell[]): boolean {
    return this.#unseenUnits(this.coverage(cells).files).some((unit) => !this.#parts?.isStrayRule(unit));
  }

  /** Whether all that is unseen in these files is such rules. */
  hasOnlyStrayRules(files: FileCoverage[]): boolean {
    const units = this.#unseenUnits(files);
    return units.length > 0 && units.every((unit) => this.#parts?.isStrayRule(unit));
  }

  #unseenUnits(files: FileCoverage[]): ChangedUnit[] {
    return this.#unrunUnits(files.map((file) => ({ ...file, unexercised: [] })));
  }

  /** Whether all that is left is prose with no new phrase to look for, and a page that may render it has its words. */
  maySettleOn(page: PageControls | undefined): boolean {
    const open = this.files().filter((file) => !this.#isWhole(file));
    const left = (this.ledger?.units ?? []).filter(({ changed }) =>
      open.some(({ file }) => file === changed.source.file),
    );
    const shown = searchable(page?.text.join(' ') ?? '');
    const mayBeThere = (unit: ChangedUnit) =>
      isOnlyProse(unit) &&
      !this.ledger?.hasPhrases(unit) &&
      wordingsOf(unit).every((one) => shown.includes(searchable(one)));
    return left.length > 0 && left.every(mayBeThere) && this.leads(open).leadsThere(page?.route);
  }

  leads(files = this.files()): LeadScorer {
    return new LeadScorer(this.ledger, files, this.#routesTo(files));
  }

  /** With `withBranches`, also the units of a file in which a changed condition has not let a branch run. */
  #unrunUnits(files: FileCoverage[], withBranches = false): ChangedUnit[] {
    const open = new Map(files.map((one) => [one.file, new Set([...one.unexercised, ...(one.unseen?.lines ?? [])])]));
    return (this.ledger?.units ?? []).filter(({ changed: { source, guarded }, lines }) =>
      [...lines, ...(withBranches ? guarded.keys() : [])].some((line) => open.get(source.file)?.has(line)),
    );
  }

  #routesTo(files: FileCoverage[]): RouteLead[] {
    const units = this.#unrunUnits(files, true);
    const key = units.map(({ changed, start }) => `${changed.source.file} ${start}`).join();
    if (this.#tree && !this.#routeLeads.has(key)) this.#routeLeads.set(key, routeLeads(units, this.#tree));
    return this.#routeLeads.get(key) ?? [];
  }

  /** The addresses that the source ties to what has not run. No link need lead to them. */
  leadRoutes(): string[] {
    return this.#routesTo(this.files()).flatMap(({ address }) => address ?? []);
  }

  /** What has not run, by names that outlast an edit. */
  unitNames(files = this.files()): string[] {
    return this.#unrunUnits(files).map(({ changed, name }) => `${changed.source.file} ${name ?? ''}`.trim());
  }

  /** The changed files' names, and the lines around each change. */
  changedText(): string {
    const files = this.ledger?.files ?? [];
    return files.flatMap(({ source, hunks }) => [source.file, ...hunks.flat().map(({ text }) => text)]).join('\n');
  }

  /** Whether the change edits a check of who is asking. */
  editsAccess(): boolean {
    return (this.ledger?.files ?? []).some(({ source, hunks }) =>
      [source.file, ...hunks.flat().flatMap(({ mark, text }) => (mark === ' ' ? [] : text))].some(speaksOfAccess),
    );
  }

  /** Whether the change edits more than styles and prose. */
  editsLogic(): boolean {
    return (this.ledger?.units ?? []).some((unit) => unit.kind !== 'style' && !isOnlyProse(unit));
  }

  /** Grows as more of the change is seen. */
  progress(files = this.files()): number {
    return files.reduce((sum, file) => sum + file.executed.length - (file.unseen?.lines.length ?? 0), 0);
  }

  /** The head's files, where they are known. */
  async readTree(wanted: (file: string) => boolean): Promise<Map<string, string>> {
    return (await this.#edits?.readTree(wanted)) ?? new Map();
  }

  /** Takes a last look at a flow's page. */
  async look(ctx: FlowContext, isFirstViewport: boolean): Promise<void> {
    if (this.knowsChange && !this.ledger && !this.notesAllPages) return;
    await pause(ctx, 'input').catch(swallow);
    await ctx.session.coverage?.collect();
    const page = isFirstViewport && (this.notesAllPages || !this.isSatisfied()) ? await pageControls(ctx) : undefined;
    if (page) this.pages.set(ctx.flow.label, page);
    this.obstacles.note(ctx.log, page);
  }

  /** Adds what the server ran during a pass. */
  async read(app: ServedApp, captures: CapturesByCell): Promise<void> {
    if (!this.ledger) return;
    const played = captures.map(([, capture]) => capture);
    for (const text of screensOf(played)) this.ledger.shown(text);
    await app.tellCoverage?.(this.ledger, [...new Set(played.flatMap(pathsOf))]);
    // The rest of the repository matters only for what the counts leave open.
    if (!this.#tree && this.files().some(({ unseen, unexercised }) => unseen || unexercised.length > 0)) {
      this.#tree = await this.readTree((file) => isCode(file) || MANIFEST.test(file));
      this.#parts = new AppParts(this.#tree, this.runbook);
    }
    if (this.#tree) this.ledger.answered(played.flatMap(answeredIn), this.#tree);
  }
}
