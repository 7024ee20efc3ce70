import { type CapturePair, compareCaptures } from '../../../compare/captures.ts';
import type { RequestEntry, Side } from '../../../core/capture.ts';
import type { ChangedValue } from '../../../core/comparison.ts';
import type { Defect } from '../../../core/defect.ts';
import type { Finding } from '../../../core/finding.ts';
import { LIMITS } from '../../../core/limits.ts';
import type { Plan } from '../../../core/plan.ts';
import { type Cell, finalAttempts } from '../../../core/run.ts';
import { plural } from '../../../core/text.ts';
import { logDecision } from '../../../host/debug-log.ts';
import { planFor, rekeyed } from '../../plans.ts';
import type { Runner, StepResult } from '../../runner.ts';
import type { CoverageTracker } from '../coverage-tracker.ts';
import { findingsOfCells } from '../findings/cell-findings.ts';
import { baseFailure, crashFinding, lackOfBase, lastWordsIn } from '../findings/start-findings.ts';
import { CrawlQueue } from '../plan/crawl.ts';
import { callsNobody, crashedOnBothSides, halfAnApp, noRouteLoads } from './missing-servers.ts';
import { SideDown, type SidePlayer, type SidePlayOptions } from './side-player.ts';
import type { Sides } from './sides.ts';

const START_PAGE = 'start~';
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
  plan: Plan,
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
    const captures = await player.play(side, planFor(plan, keys), `${side}-again`, { ...options, recheck: true });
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

/** Plays a change's flows or crawl on both sides, and says what the cells then show. */
export class SideComparer {
  readonly #played: { plan: Plan; cells: Cell[]; crawled: boolean }[] = [];
  /** Why the head is checked alone, if it is. */
  noBase?: Finding;

  constructor(
    readonly runner: Runner,
    readonly sides: Sides,
    readonly player: SidePlayer,
    readonly options: { tracker: CoverageTracker; identical: boolean; failOnChange: boolean },
  ) {
    if (!sides.hasBase) this.noBase = lackOfBase(options.identical);
  }

  async #playBase(plan: Plan): Promise<void> {
    try {
      if (!this.noBase) this.runner.record(await this.player.playBase(plan));
    } catch (error) {
      if (!(error instanceof SideDown)) throw error;
      this.noBase = baseFailure(error.failure);
    }
  }

  /** Where the sides share data the head goes first, so that it never fails on what the base's flows left behind. */
  async playBoth(plan: Plan, crawled = false): Promise<Cell[]> {
    const { runner, player, options } = this;
    const cells = runner.addCells(plan);
    this.#played.push({ plan, cells, crawled });
    const head = player.play('head', plan, 'head', { tracker: options.tracker }).then((all) => runner.record(all));
    const base = (this.sides.mayOverlap ? Promise.resolve() : head).then(() => this.#playBase(plan));
    for (const outcome of await Promise.allSettled([head, base]))
      if (outcome.status === 'rejected') throw outcome.reason;
    return cells;
  }

  /** The first flow opens the start page before its own. What ran there counts as seen, so it must be compared. */
  async playStartPage(route: string, plan: Plan): Promise<void> {
    const loaded = this.runner.run.cells.flatMap((cell) => finalAttempts(cell)).flatMap(({ requests }) => requests);
    const isStart = ({ resourceType, url }: RequestEntry) =>
      resourceType === 'document' && new URL(url).pathname === route;
    if (!this.options.tracker.ledger || this.noBase || this.player.headCrash || loaded.some(isStart)) return;
    await this.playBoth(rekeyed(plan, START_PAGE), true);
  }

  async crawl(starts: string[], planRoutes: (routes: string[]) => Plan): Promise<StepResult> {
    const frontier = new CrawlQueue();
    let routes = frontier.next(starts);
    for (let wave = 1; routes.length > 0 && !this.player.headCrash; wave++) {
      const cells = await this.playBoth(rekeyed(planRoutes(routes), `${wave}~`), true);
      const captures = cells.flatMap((cell) =>
        cell.captures.toSorted((one, other) => other.side.localeCompare(one.side)),
      );
      routes = frontier.next(captures.flatMap(({ links = [] }) => links));
    }
    if (frontier.leftOut === 0) return {};
    const bound = `${LIMITS.crawledRoutes.value} routes, ${LIMITS.crawlDepth.value} links deep and 3 of a kind`;
    return { warnings: [`The crawl stops at ${bound}, and left out ${plural(frontier.leftOut, 'route')}.`] };
  }

  async compare(): Promise<void> {
    if (this.player.headCrash) return;
    for (const { plan, cells } of this.#played) await compareSides(this.runner, this.player, plan, cells);
  }

  async findings(): Promise<Finding[]> {
    const { headCrash, hasBaseCrashed } = this.player;
    const findings = headCrash === undefined || hasBaseCrashed ? [] : [crashFinding(headCrash)];
    for (const crawled of [false, true]) {
      const cells = this.#played.filter((one) => one.crawled === crawled).flatMap((one) => one.cells);
      const context = { ...this.options, scratch: this.runner.scratch, crawled, hasBase: !this.noBase };
      // Nobody asked for the start page, so only what is new there is told.
      const isAside = cells[0]?.key.startsWith(START_PAGE);
      findings.push(...(await findingsOfCells(cells, context)).filter(({ preexisting }) => !(isAside && preexisting)));
    }
    return findings;
  }

  /** Why what was played is not the whole app, if it is not. */
  async incompleteness(): Promise<Defect | undefined> {
    const { headCrash, hasBaseCrashed, data } = this.player;
    if (headCrash !== undefined && hasBaseCrashed) return crashedOnBothSides(lastWordsIn(headCrash));
    const hasBase = !this.noBase;
    const cells = this.#played.flatMap((one) => one.cells);
    const routes = this.#played
      .flatMap((one) => (one.crawled ? one.cells : []))
      .filter(({ key }) => !key.startsWith(START_PAGE));
    const half = await halfAnApp(cells, this.runner.scratch, hasBase);
    return half ?? callsNobody(data.unanswered, hasBase) ?? noRouteLoads(routes, hasBase);
  }
}
