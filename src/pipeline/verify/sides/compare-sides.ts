import { type CapturePair, compareCaptures } from '../../../compare/captures.ts';
import type { Side } from '../../../core/capture.ts';
import type { ChangedValue } from '../../../core/comparison.ts';
import type { Defect } from '../../../core/defect.ts';
import type { Finding } from '../../../core/finding.ts';
import { LIMITS } from '../../../core/limits.ts';
import type { Plan } from '../../../core/plan.ts';
import { type Cell, finalAttempts } from '../../../core/run.ts';
import { plural } from '../../../core/text.ts';
import { logDecision } from '../../../host/debug-log.ts';
import type { CapturesByCell } from '../../../store/capture-cache.ts';
import { planFor, rekeyed } from '../../plans.ts';
import type { Runner, StepResult } from '../../runner.ts';
import type { CoverageTracker } from '../coverage-tracker.ts';
import { findingsOfCells } from '../findings/cell-findings.ts';
import { baseFailure, crashFinding, lackOfBase, lastWordsIn } from '../findings/start-findings.ts';
import { CrawlQueue, routeIdentity } from '../plan/crawl.ts';
import { callsNobody, crashedOnBothSides, halfAnApp, noRouteLoads } from './missing-servers.ts';
import { SideDown, type SidePlayer, type SidePlayOptions } from './side-player.ts';
import type { Sides } from './sides.ts';

const LOOKS_LIKE_TIME = /\d:\d\d|\bago\b|\d{4}-\d\d-\d\d|\d\/\d\d?\/\d\d/;
const isOtherTime = ({ before = '', after = '' }: ChangedValue) =>
  [before, after].every((one) => LOOKS_LIKE_TIME.test(one));
const isOnScreen = ({ step }: ChangedValue): boolean => step !== undefined;

function capturePair(cell: Cell): CapturePair | undefined {
  const [[base], [head]] = [finalAttempts(cell, 'base'), finalAttempts(cell, 'head')];
  // A second capture that went another way would make every difference look like noise.
  const again = (side: Side) =>
    cell.captures.find((one) => one.recheck && one.side === side && one.outcome === 'passed');
  return base?.screens && head?.screens
    ? { base, head, baseAgain: again('base'), headAgain: again('head') }
    : undefined;
}

/** Compares each cell's sides. Where the screens differ, it captures a side again to tell a change from noise. */
export async function compareSides(
  runner: Runner,
  player: SidePlayer,
  plans: Record<Side, Plan>,
  cells: Cell[],
  options?: SidePlayOptions,
  movedIn = (cell: Cell): ChangedValue[] => cell.comparison?.moved ?? [],
): Promise<void> {
  const compare = async (some: Cell[]) => {
    for (const cell of some) {
      const pair = capturePair(cell);
      if (pair) cell.comparison = await compareCaptures(runner.scratch, pair);
    }
  };
  const recheck = async (side: Side, isDoubtful: (moved: ChangedValue) => boolean) => {
    const isSound = (cell: Cell) =>
      [capturePair(cell)?.base, capturePair(cell)?.head].every((one) => one?.outcome === 'passed');
    const doubtful = cells.filter((cell) => isSound(cell) && movedIn(cell).some(isDoubtful));
    if (doubtful.length === 0) return;
    logDecision(`${side}: capturing ${plural(doubtful.length, 'cell')} again, to tell a change from noise`);
    // The time of a seed, a build or a start is the same at each load, and differs only when that is done again.
    if (side === 'base' && doubtful.flatMap((cell) => movedIn(cell)).some(isOtherTime)) await player.rebuild(side);
    const keys = new Set(doubtful.map(({ key }) => key));
    const captures = await player.play(side, planFor(plans[side], keys), `${side}-again`, {
      ...options,
      recheck: true,
    });
    runner.record(
      captures.filter(([key]) => keys.has(key)).map(([key, capture]) => [key, { ...capture, recheck: true }]),
    );
    await compare(doubtful);
  };
  await compare(cells);
  await recheck('head', isOnScreen);
  // Building a cached base is worth its time only where its age could explain the difference.
  await recheck(
    'base',
    (moved) => isOnScreen(moved) && (!player.baseIsCached || LOOKS_LIKE_TIME.test(moved.before ?? '')),
  );
}

/** Who wants a cell checked: the project, or a crawl that stands in for its flows, or one that only adds to them. */
type Asker = 'flows' | 'crawl' | 'aside';

interface ComparerOptions {
  tracker: CoverageTracker;
  identical: boolean;
  failOnChange: boolean;
  /** Is shown what a side answered. Resolves to true if it has found a password with which to play again. */
  unlock(side: Side, captures: CapturesByCell): Promise<boolean>;
}

/** Plays a change's flows or crawl on both sides, and says what the cells then show. */
export class SideComparer {
  readonly #played: { plan: Plan; cells: Cell[]; asker: Asker }[] = [];
  /** Why the head is checked alone, if it is. */
  noBase?: Finding;

  constructor(
    readonly runner: Runner,
    readonly sides: Sides,
    readonly player: SidePlayer,
    readonly options: ComparerOptions,
  ) {
    if (!sides.hasBase) this.noBase = lackOfBase(options.identical);
  }

  async #playBase(plan: Plan): Promise<CapturesByCell> {
    try {
      return this.noBase ? [] : await this.player.playBase(plan);
    } catch (error) {
      if (!(error instanceof SideDown)) throw error;
      this.noBase = baseFailure(error.failure);
      return [];
    }
  }

  async playBoth(plan: Plan, asker: Asker = 'flows'): Promise<Cell[]> {
    const { runner, player, options } = this;
    const cells = runner.addCells(plan);
    this.#played.push({ plan, cells, asker });
    const recorded = (captures: CapturesByCell) => {
      runner.record(captures);
      return captures;
    };
    const play = () =>
      player.both(
        () => player.play('head', plan, 'head', { tracker: options.tracker }).then(recorded),
        () => this.#playBase(plan).then(recorded),
      );
    const [head, base] = await play();
    // A page that only the head locks has changed, so it is the base that must ask.
    if (await (this.noBase ? options.unlock('head', head) : options.unlock('base', base))) {
      for (const cell of cells) cell.captures = [];
      await play();
    }
    return cells;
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
    const frontier = new CrawlQueue();
    const linksOf = (cells: Cell[]) =>
      cells
        .flatMap((cell) => cell.captures.toSorted((one, other) => other.side.localeCompare(one.side)))
        .flatMap(({ links = [] }) => (followsLinks ? links : []));
    const ofFlows = this.#played.flatMap(({ cells }) => cells);
    // In the middle of a flow a page cannot be resized or scrolled, so a change that asks for that has it opened again.
    const { rules, scrolls, points } = this.options.tracker.touched;
    const loaded = (rules.length > 0 || scrolls || points ? [] : ofFlows)
      .flatMap((cell) => finalAttempts(cell).flatMap(({ requests }) => requests))
      .flatMap(({ resourceType, url }) =>
        resourceType === 'document' ? routeIdentity(url.replace(/^\w+:\/\/[^/]*/, '')) : [],
      );
    const next = (links: string[]) => frontier.next(links.filter((link) => !loaded.includes(routeIdentity(link))));
    let routes = next([...starts, ...linksOf(ofFlows)]);
    for (let wave = 1; routes.length > 0 && !this.player.headCrash; wave++)
      routes = next(linksOf(await this.playBoth(rekeyed(planRoutes(routes), `${wave}~`), asker)));
    if (frontier.leftOut === 0) return {};
    const bound = `${LIMITS.crawledRoutes.value} routes, ${LIMITS.crawlDepth.value} links deep and 3 of a kind`;
    return { warnings: [`The crawl stops at ${bound}, and left out ${plural(frontier.leftOut, 'route')}.`] };
  }

  async compare(): Promise<void> {
    if (this.player.headCrash) return;
    for (const { plan, cells } of this.#played)
      await compareSides(this.runner, this.player, { head: plan, base: plan }, cells);
  }

  #cellsOf(asker: Asker): Cell[] {
    return this.#played.flatMap((one) => (one.asker === asker ? one.cells : []));
  }

  async findings(): Promise<Finding[]> {
    const { headCrash, hasBaseCrashed } = this.player;
    const findings = headCrash === undefined || hasBaseCrashed ? [] : [crashFinding(headCrash)];
    for (const asker of ['flows', 'crawl', 'aside'] as const) {
      const context = {
        ...this.options,
        scratch: this.runner.scratch,
        crawled: asker !== 'flows',
        hasBase: !this.noBase,
      };
      const found = await findingsOfCells(this.#cellsOf(asker), context);
      // Nobody asked for those pages, so only what is new there is told.
      findings.push(
        ...found.filter(({ preexisting, code }) => asker !== 'aside' || !(preexisting || code === 'unstable')),
      );
    }
    return findings;
  }

  /** Why what was played is not the whole app, if it is not. */
  async incompleteness(): Promise<Defect | undefined> {
    const { headCrash, hasBaseCrashed, data } = this.player;
    if (headCrash !== undefined && hasBaseCrashed) return crashedOnBothSides(lastWordsIn(headCrash));
    const hasBase = !this.noBase;
    const routes = this.#cellsOf('crawl');
    const cells = [...this.#cellsOf('flows'), ...routes];
    const half = await halfAnApp(cells, this.runner.scratch, hasBase);
    return half ?? callsNobody(data.unanswered, hasBase) ?? noRouteLoads(routes, hasBase);
  }
}
