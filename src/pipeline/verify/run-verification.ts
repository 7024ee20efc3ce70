import type { Defect } from '../../core/defect.ts';
import type { Finding } from '../../core/finding.ts';
import { LIMITS } from '../../core/limits.ts';
import type { Plan } from '../../core/plan.ts';
import type { Cell } from '../../core/run.ts';
import { plural } from '../../core/text.ts';
import type { Runner } from '../runner.ts';
import type { CoverageTracker } from './coverage-tracker.ts';
import { type AcceptanceInput, applyAcceptances } from './findings/accept.ts';
import { findingsOfCells } from './findings/cell-findings.ts';
import { reportCoverage } from './findings/coverage-findings.ts';
import { newFlaws } from './findings/flaws.ts';
import { baseFailure, crashFinding, headFailure, lackOfBase, lastWordsIn } from './findings/start-findings.ts';
import { type FlowVersions, findWeakened } from './findings/weakened.ts';
import { CrawlQueue, underHome } from './plan/crawl.ts';
import { rekeyed } from './plan/plans.ts';
import { reachChange, type SearchOptions } from './reach/reach.ts';
import { compareSides } from './sides/compare-sides.ts';
import {
  callsNobody,
  crashedOnBothSides,
  excusedByLack,
  halfAnApp,
  noRouteLoads,
  withCause,
} from './sides/missing-servers.ts';
import { SideDown, SidePlayer } from './sides/side-player.ts';
import type { Sides } from './sides/sides.ts';

export interface Verification {
  openSides(runner: Runner): Promise<Sides>;
  /** The head's flows; absent if it has none. */
  plan?: Plan;
  /** For a project with no flows: where the crawl starts, and the plan that checks some routes. */
  crawl?: { starts: string[]; planFor(routes: string[]): Plan };
  /** Absent if the base has no flows. */
  versions?: FlowVersions;
  /** Knows the change's code, and is told what runs of it. */
  tracker: CoverageTracker;
  /** Absent if no control is to be tried. */
  reaching?: SearchOptions;
  requireCoverage: boolean;
  identical: boolean;
  failOnChange: boolean;
  ffmpeg?: string;
  accepting: AcceptanceInput;
  /** Has a model look at what was captured. */
  review(runner: Runner): Promise<void>;
}

const isFinal = ({ blocking, preexisting, digest }: Finding) => blocking && !preexisting && digest === undefined;

/** One comparison of two apps, from their first flow to the findings. */
class SideComparer {
  readonly #runner: Runner;
  readonly #sides: Sides;
  readonly #player: SidePlayer;
  readonly #played: { plan: Plan; cells: Cell[]; crawled: boolean }[] = [];
  readonly #tracker: CoverageTracker;
  hasBase: boolean;

  constructor(runner: Runner, sides: Sides, player: SidePlayer, tracker: CoverageTracker) {
    this.#tracker = tracker;
    this.#runner = runner;
    this.#sides = sides;
    this.#player = player;
    this.hasBase = sides.hasBase;
  }

  async #playBase(plan: Plan): Promise<void> {
    try {
      if (this.hasBase) this.#runner.record(await this.#player.playBase(plan));
    } catch (error) {
      if (!(error instanceof SideDown)) throw error;
      this.#runner.run.findings.push(baseFailure(error.failure));
      this.hasBase = false;
    }
  }

  /** Where the sides share data the head goes first, so that it never fails on what the base's flows left behind. */
  async playBoth(plan: Plan, crawled: boolean): Promise<Cell[]> {
    const runner = this.#runner;
    const cells = runner.addCells(plan);
    this.#played.push({ plan, cells, crawled });
    const head = this.#player
      .play('head', plan, 'head', { tracker: this.#tracker })
      .then((captures) => runner.record(captures));
    const base = (this.#sides.mayOverlap ? Promise.resolve() : head).then(() => this.#playBase(plan));
    for (const outcome of await Promise.allSettled([head, base]))
      if (outcome.status === 'rejected') throw outcome.reason;
    return cells;
  }

  async crawl({ starts, planFor }: NonNullable<Verification['crawl']>): Promise<void> {
    const frontier = new CrawlQueue();
    let routes = frontier.next(starts);
    for (let wave = 1; routes.length > 0 && !this.#player.headCrash; wave++) {
      const cells = await this.playBoth(rekeyed(planFor(routes), `${wave}~`), true);
      const captures = cells.flatMap((cell) =>
        cell.captures.toSorted((one, other) => other.side.localeCompare(one.side)),
      );
      routes = frontier.next(captures.flatMap(({ links = [] }) => links));
    }
    if (frontier.leftOut === 0) return;
    const bound = `${LIMITS.crawledRoutes.value} routes, ${LIMITS.crawlDepth.value} links deep and 3 of a kind`;
    this.#runner.run.warnings.push(`The crawl stops at ${bound}, and left out ${plural(frontier.leftOut, 'route')}.`);
  }

  async compare(): Promise<void> {
    if (this.#player.headCrash) return;
    for (const { plan, cells } of this.#played) await compareSides(this.#runner, this.#player, plan, cells);
  }

  async findings({ identical, failOnChange }: Verification): Promise<Finding[]> {
    const { headCrash, hasBaseCrashed } = this.#player;
    const findings = headCrash === undefined || hasBaseCrashed ? [] : [crashFinding(headCrash)];
    for (const crawled of [false, true]) {
      const cells = this.#played.filter((one) => one.crawled === crawled).flatMap((one) => one.cells);
      const circumstances = { scratch: this.#runner.scratch, crawled, identical, hasBase: this.hasBase, failOnChange };
      findings.push(...(await findingsOfCells(cells, circumstances)));
    }
    return findings;
  }

  /** Why what was played is not the whole app, if it is not. */
  async incompleteness(): Promise<Defect | undefined> {
    const { headCrash, hasBaseCrashed } = this.#player;
    if (headCrash !== undefined && hasBaseCrashed) return crashedOnBothSides(lastWordsIn(headCrash));
    const cells = this.#played.flatMap((one) => one.cells);
    const routes = this.#played.flatMap((one) => (one.crawled ? one.cells : []));
    const half = await halfAnApp(cells, this.#runner.scratch, this.hasBase);
    return half ?? callsNobody(this.#player.data.unanswered, this.hasBase) ?? noRouteLoads(routes, this.hasBase);
  }
}

/** Checks a change against its base: what `verify` does. */
export async function runVerification(runner: Runner, verification: Verification): Promise<void> {
  const { plan, crawl, versions, identical, ffmpeg, accepting, tracker, reaching } = verification;
  const { run } = runner;
  await using sides = await verification.openSides(runner);
  const head = await sides.start('head');
  if ('failure' in head) {
    run.findings.push(await headFailure(head.failure, sides));
    return await verification.review(runner);
  }
  if (!sides.hasBase) run.findings.push(lackOfBase(identical));
  tracker.runbook = run.targets?.find(({ side }) => side === 'head')?.runbook;

  const player = await SidePlayer.open(runner, sides, ffmpeg);
  const comparer = new SideComparer(runner, sides, player, tracker);
  let weakened: Finding[] = [];
  let reached: Finding[] = [];
  let incomplete: Defect | undefined;
  try {
    if (plan) await comparer.playBoth(plan, false);
    if (crawl) await comparer.crawl({ ...crawl, starts: underHome(crawl.starts, head.app.home) });
    if (versions && !player.headCrash) weakened = await findWeakened(runner, player, versions);
    await comparer.compare();
    incomplete = await comparer.incompleteness();
    // A change that has failed for good needs mending, and its author need not wait for a search.
    const isAskedFor = reaching?.saveFlow || reaching?.paths;
    const isSettled = !isAskedFor && (await comparer.findings(verification)).some(isFinal);
    if (reaching && comparer.hasBase && !player.headCrash && !isSettled && !incomplete) {
      const routes = underHome(reaching.routes, head.app.home);
      reached = await reachChange({
        ...reaching,
        routes,
        runner,
        player,
        tracker,
        failOnChange: verification.failOnChange,
      });
    }
  } finally {
    // A real failure outranks whatever then went wrong.
    const found = await comparer.findings(verification);
    incomplete ??= callsNobody(player.data.unanswered, comparer.hasBase) ?? excusedByLack(found, head.app.lacks);
    if (incomplete) run.defects.push(withCause(incomplete, found));
    if (head.app.lacks) run.warnings.push(head.app.lacks);
    const isNews = (one: Finding) => !found.some(({ code, summary }) => code === one.code && summary === one.summary);
    run.findings.unshift(...found, ...weakened, ...reached.filter(isNews));
    const base = run.targets?.find(({ side }) => side === 'base');
    if (base && player.baseIsCached && !base.failure) base.cached = true;
    // What was accepted must not fail a run that stops here.
    await applyAcceptances(runner, { ...accepting, record: false });
  }
  run.findings.push(...newFlaws(run.cells));
  reportCoverage(run, tracker, { ...verification, hasFailed: run.findings.some(isFinal) });
  await verification.review(runner);
  await applyAcceptances(runner, accepting);
}
