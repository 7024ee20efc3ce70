import type { Side } from '../../../core/capture.ts';
import type { Defect } from '../../../core/defect.ts';
import type { Finding } from '../../../core/finding.ts';
import { FINDING_CODES } from '../../../core/finding-codes.ts';
import { LIMITS } from '../../../core/limits.ts';
import type { Plan } from '../../../core/plan.ts';
import { type Cell, finalAttempts, mayHaveWritten, wasSkipped } from '../../../core/run.ts';
import { plural } from '../../../core/text.ts';
import { touchesStates } from '../../../core/touched.ts';
import type { CapturesByCell } from '../../../store/capture-cache.ts';
import { rekeyed } from '../../plans.ts';
import type { Runner, StepResult } from '../../runner.ts';
import type { CoverageTracker } from '../coverage-tracker.ts';
import { findingsOfCells } from '../findings/cell-findings.ts';
import { baseFailure, crashFinding, lackOfBase, lastWordsIn } from '../findings/start-findings.ts';
import { CrawlQueue, routeIdentity } from '../plan/crawl.ts';
import { countSoundCells, crashesOnBothSides } from './crashed-pages.ts';
import { FlowSkipper, maySkipIn } from './flow-skipper.ts';
import { callsNobody, crashedOnBothSides, halfAnApp, noRouteLoads } from './missing-servers.ts';
import { compareSides } from './recheck.ts';
import { SideDown, type SidePlayer } from './side-player.ts';
import type { Sides } from './sides.ts';
import { pairTokenLinks, withBaseLinks } from './token-links.ts';

/** With fewer, playing the sides at once saves more than skipping could. */
const WORTH_WAITING_FOR_BASE = 6;

const linksOn = ({ captures }: Cell, side: Side): string[] =>
  captures.flatMap((one) => (one.side === side && one.links) || []);
const tokenLinksOf = (cell: Cell) => pairTokenLinks(linksOn(cell, 'head'), linksOn(cell, 'base'));

/** Who wants a cell checked: the project, the caller, a crawl that stands in for flows, or one that only adds to them. */
type Asker = 'flows' | 'caller' | 'crawl' | 'aside';

interface ComparerOptions {
  tracker: CoverageTracker;
  identical: boolean;
  failOnChange: boolean;
  /** Whether the head may be spared the flows that the change cannot affect. */
  skips: boolean;
  /** Is shown what a side answered. Resolves to true if it has found a password with which to play again. */
  unlock(side: Side, captures: CapturesByCell): Promise<boolean>;
}

/** Plays a change's flows or crawl on both sides, and says what the cells then show. */
export class SideComparer {
  readonly #played: { plans: Record<Side, Plan>; cells: Cell[]; asker: Asker }[] = [];
  /** The pages beside the flows on which some of the change may have been seen, so that the verdict rests on them. */
  readonly #witnesses: Cell[] = [];
  /** Why the head is checked alone, if it is. */
  noBase?: Finding;
  /** Unset once the base's flows have turned out to be such that none can be skipped. */
  #mayRecord = true;

  constructor(
    readonly runner: Runner,
    readonly sides: Sides,
    readonly player: SidePlayer,
    readonly options: ComparerOptions,
  ) {
    if (!sides.hasBase) this.noBase = lackOfBase(options.identical);
  }

  async #playBase(plan: Plan, recordsTraffic = false): Promise<CapturesByCell> {
    try {
      const captures = this.noBase ? [] : await this.player.playBase(plan, 'base', { recordsTraffic });
      if (recordsTraffic) this.#mayRecord = captures.some(([, { traffic }]) => traffic);
      return captures;
    } catch (error) {
      if (!(error instanceof SideDown)) throw error;
      this.noBase = baseFailure(error.failure);
      return [];
    }
  }

  /** Whether the base's captures could stand for the head's. */
  get #maySkip(): boolean {
    return this.options.skips && this.#mayRecord && this.player.mayOverlap && this.player.data.isOwn && !this.noBase;
  }

  readonly #recorded = (captures: CapturesByCell): CapturesByCell => {
    this.runner.record(captures);
    return captures;
  };

  /** Resolves to the head's captures and the base's. */
  async #playSides(plans: Record<Side, Plan>, asker: Asker): Promise<[CapturesByCell, CapturesByCell]> {
    const [{ runner, player }, { tracker }] = [this, this.options];
    const skips = this.#maySkip && asker !== 'caller' && maySkipIn(plans.head);
    const onHead = (skipper?: FlowSkipper) =>
      player.play('head', plans.head, 'head', { tracker, skipper }).then(this.#recorded);
    const onBase = () => this.#playBase(plans.base, skips).then(this.#recorded);
    const isBaseFirst =
      skips && (plans.head.chains.length >= WORTH_WAITING_FOR_BASE || (await player.hasCachedBase(plans.base)));
    if (!isBaseFirst) return player.both(() => onHead(), onBase);
    const base = await onBase();
    const skipper = this.#maySkip ? new FlowSkipper(plans.base, base, runner.scratch, tracker) : undefined;
    return [await onHead(skipper), base];
  }

  async playBoth(plan: Plan, asker: Asker = 'flows', basePlan = plan): Promise<Cell[]> {
    const { runner, player, options } = this;
    const [plans, cells] = [{ head: plan, base: basePlan }, runner.addCells(plan)];
    this.#played.push({ plans, cells, asker });
    let [head, base] = await this.#playSides(plans, asker);
    // The cached pages' signed links would not open on a base that is started now.
    if (player.baseIsCached && cells.some((cell) => tokenLinksOf(cell).length > 0)) {
      player.baseCache = undefined;
      for (const cell of cells) cell.captures = cell.captures.filter(({ side }) => side === 'head');
      base = await this.#playBase(basePlan).then(this.#recorded);
    }
    // A page that only the head locks has changed, so it is the base that must ask.
    if (await (this.noBase ? options.unlock('head', head) : options.unlock('base', base))) {
      for (const cell of cells) cell.captures = [];
      await this.#playSides(plans, asker);
    }
    return cells;
  }

  /** Plays what was skipped. An edit that the build makes nothing of runs in those flows too, and counts only if seen to. */
  async playSkipped(): Promise<void> {
    const [{ runner, player }, { tracker }] = [this, this.options];
    for (const { plans, cells, asker } of this.#played) {
      if (player.headCrash !== undefined || !cells.some(wasSkipped)) continue;
      const again = cells.some(mayHaveWritten) ? cells : cells.filter(wasSkipped);
      const [keys, before] = [new Set(again.map(({ key }) => key)), tracker.progress()];
      const captures = await player.replay('head', plans.head, keys, 'head', { tracker });
      for (const cell of again) cell.captures = cell.captures.filter(({ side }) => side === 'base');
      runner.record(captures.filter(([key]) => keys.has(key)));
      if (asker === 'aside' && tracker.progress() > before) this.#witnesses.push(...cells);
    }
  }

  /**
   * Visits the pages that `starts` lead to. After flows it is an `aside`, which leaves out the pages that they began
   * on, and without `followsLinks` keeps to the starts.
   */
  async crawl(
    starts: string[],
    planRoutes: (routes: string[]) => Plan,
    asker: Asker,
    followsLinks = true,
  ): Promise<StepResult> {
    const { tracker } = this.options;
    const frontier = new CrawlQueue(starts);
    const baseLinks = new Map<string, string>();
    const linksOf = (cells: Cell[]) =>
      (followsLinks ? cells : []).flatMap((cell) => {
        const pairs = tokenLinksOf(cell);
        for (const [head, base] of pairs) baseLinks.set(head, base);
        return [
          ...linksOn(cell, 'head'),
          ...linksOn(cell, 'base').filter((link) => !pairs.some(([, base]) => base === link)),
        ];
      });
    const ofFlows = this.#played.flatMap(({ cells }) => cells);
    // In the middle of a flow a page cannot be resized or scrolled, so a change that asks for that has it opened again.
    const loaded = (touchesStates(tracker.touched) ? [] : ofFlows)
      .flatMap((cell) => finalAttempts(cell).flatMap(({ requests }) => requests))
      .flatMap(({ resourceType, url }) =>
        resourceType === 'document' ? routeIdentity(url.replace(/^\w+:\/\/[^/]*/, '')) : [],
      );
    const next = (links: string[]) => frontier.next(links.filter((link) => !loaded.includes(routeIdentity(link))));
    let routes = next([...starts, ...linksOf(ofFlows)]);
    for (let wave = 1; routes.length > 0 && !this.player.headCrash; wave++) {
      const plan = rekeyed(planRoutes(routes), `${wave}~`);
      const [before, forget] = [tracker.progress(), tracker.ledger?.checkpoint()];
      const cells = await this.playBoth(plan, asker, withBaseLinks(plan, baseLinks));
      const hasGained = tracker.progress() > before;
      if (asker === 'aside' && hasGained) this.#witnesses.push(...cells);
      if (forget && hasGained && cells.some(crashesOnBothSides))
        await countSoundCells(this.player, { plan, cells, forget }, { tracker });
      routes = next(linksOf(cells));
    }
    if (frontier.leftOut === 0) return {};
    const bound = `${LIMITS.crawledRoutes.value} routes, ${LIMITS.crawlDepth.value} links deep and 3 of a kind`;
    return { warnings: [`The crawl stops at ${bound}, and left out ${plural(frontier.leftOut, 'route')}.`] };
  }

  async compare(): Promise<void> {
    if (this.player.headCrash) return;
    // Those that write go last, as the next after them would wait for fresh data.
    const writes = ({ cells }: { cells: Cell[] }) => Number(cells.some(mayHaveWritten));
    for (const { plans, cells } of this.#played.toSorted((one, other) => writes(one) - writes(other)))
      await compareSides(this.runner, this.player, plans, cells);
  }

  #cellsOf(asker: Asker): Cell[] {
    return this.#played.flatMap((one) => (one.asker === asker ? one.cells : []));
  }

  async findings(): Promise<Finding[]> {
    const { headCrash, hasBaseCrashed } = this.player;
    const findings = headCrash === undefined || hasBaseCrashed ? [] : [crashFinding(headCrash)];
    for (const asker of ['flows', 'caller', 'crawl', 'aside'] as const) {
      const context = {
        ...this.options,
        scratch: this.runner.scratch,
        crawled: asker !== 'flows',
        areAskedFor: asker === 'caller',
        hasBase: !this.noBase,
      };
      const found = await findingsOfCells(this.#cellsOf(asker), context);
      // Nobody asked for the pages of an aside, so only what is new there is told. A caller's dead end is a defect.
      const isDeadEnd = ({ preexisting, code }: Finding) =>
        FINDING_CODES[code].kind === 'failure' && (preexisting || this.noBase);
      const isTold = (one: Finding) =>
        asker === 'aside' ? !one.preexisting && one.code !== 'unstable' : asker !== 'caller' || !isDeadEnd(one);
      findings.push(...found.filter(isTold));
    }
    return findings;
  }

  /** Why what was played is not the whole app, if it is not. */
  async incompleteness(): Promise<Defect | undefined> {
    const { headCrash, hasBaseCrashed, data } = this.player;
    if (headCrash !== undefined && hasBaseCrashed) return crashedOnBothSides(lastWordsIn(headCrash));
    const hasBase = !this.noBase;
    const routes = this.#cellsOf('crawl');
    const cells = [...this.#cellsOf('flows'), ...routes, ...this.#witnesses];
    const half = await halfAnApp(cells, this.runner.scratch, hasBase);
    return half ?? callsNobody(data.unanswered, hasBase) ?? noRouteLoads(routes, hasBase);
  }
}
