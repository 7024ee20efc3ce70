import { NO_ADDRESS } from '../../config/address.ts';
import type { Environment } from '../../core/context.ts';
import type { Defect } from '../../core/defect.ts';
import { type Finding, isFinal } from '../../core/finding.ts';
import type { PinnedInputs } from '../../core/order.ts';
import type { Plan } from '../../core/plan.ts';
import type { VerifyRequest } from '../../core/request.ts';
import type { Cell } from '../../core/run.ts';
import { judgeAllCriteria } from '../assist/criteria.ts';
import { judgeRunIntent } from '../assist/intent.ts';
import { ModelAccess } from '../assist/model-access.ts';
import { asGiven, rekeyed } from '../plans.ts';
import type { JobSteps, Runner } from '../runner.ts';
import type { CoverageTracker } from './coverage-tracker.ts';
import { type AcceptanceInput, markAccepted, recordAcceptances } from './findings/accept.ts';
import { unrepeatedErrors } from './findings/cell-findings.ts';
import { judgeCoverage } from './findings/coverage-findings.ts';
import { newFlaws } from './findings/flaws.ts';
import { groupChanges } from './findings/group-changes.ts';
import { headFailure } from './findings/start-findings.ts';
import { statesLeftOut } from './findings/states-left-out.ts';
import { type FlowVersions, findWeakened } from './findings/weakened.ts';
import { underHome } from './plan/crawl.ts';
import { deadEnds, givenFlows, saveGiven } from './plan/given-flows.ts';
import type { Planner } from './plan/planner.ts';
import { reachChange } from './reach/reach.ts';
import { SideComparer } from './sides/compare-sides.ts';
import { callsNobody, excusedByLack, withCause } from './sides/missing-servers.ts';
import { SidePlayer } from './sides/side-player.ts';
import type { Sides } from './sides/sides.ts';
import { answerBasicAuth } from './sign-in/basic-auth.ts';
import { checkSuite } from './suite/check-suite.ts';

export interface Verification
  extends Pick<VerifyRequest, 'criteria' | 'saveFlow' | 'steps' | 'visit'>,
    Pick<PinnedInputs, 'config' | 'paths'> {
  env: Environment;
  openSides(runner: Runner): Promise<Sides>;
  planner: Planner;
  /** The head's flows; absent if it has none. */
  plan?: Plan;
  /** Absent if the base has no flows. */
  versions?: FlowVersions;
  /** Where the crawl and the search start: the first page, and the routes of changed files. */
  routes: string[];
  /** Set for a project with no flows. */
  crawls: boolean;
  /** The base's text of each test, helper of tests or configuration of them that the change edits or removes. */
  oldTests: Map<string, string>;
  /** Set where `--flow` narrows the run to some flows. */
  isNarrowed: boolean;
  /** Whether controls are tried in search of the changed code. */
  reaches: boolean;
  /** Whether the head may be spared the flows that the change cannot affect. */
  skips: boolean;
  /** Knows the change's code, and is told what runs of it. */
  tracker: CoverageTracker;
  requireCoverage: boolean;
  identical: boolean;
  failOnChange: boolean;
  ffmpeg?: string;
  accepting: AcceptanceInput;
}

/**
 * What `verify` does:
 * 1. `openSides` chooses the run-book, and builds and starts the head.
 * 2. `checkPages`, below, compares the two sides; for a native app, `checkWindows` does.
 * 3. `judgeAllCriteria` and `judgeRunIntent` have a model look at what was captured.
 * 4. `recordAcceptances` writes the findings down, for `--accept`.
 * 5. `markAccepted` keeps what was accepted earlier from failing the run, even one that stops early.
 */
export async function* runVerification(runner: Runner, verification: Verification, check = checkPages): JobSteps {
  const { config, env, criteria, accepting } = verification;
  await using sides = await verification.openSides(runner);
  try {
    yield* check(runner, sides, verification);
    const modelAccess = new ModelAccess(runner, config, env);
    yield* judgeAllCriteria(modelAccess, criteria);
    yield await judgeRunIntent(modelAccess);
    yield await recordAcceptances(runner, accepting);
  } finally {
    markAccepted(runner.run, accepting);
    yield { findings: sides.findings };
  }
}

/**
 * Compares the sides of a web app:
 * 1. `headFailure` ends it if the head does not start.
 * 2. `playBoth` plays the flows on head and base, `crawl` visits the pages that they miss, and `givenFlows` are the caller's own.
 *    The head skips what the change cannot affect, as long as the rest runs all of the change.
 * 3. `findWeakened` plays the base's version of each edited flow on the head.
 * 4. `compare` compares the screens, and captures again those that differ.
 * 5. `incompleteness` tells whether only a part of the app ran.
 * 6. `checkSuite` runs the project's own tests, and `reachChange` signs in and tries controls that may lead to the changed code that has not run.
 * 7. `findings` says what the cells show. This happens even if a step above throws: a real failure outranks that.
 * 8. `newFlaws` and `judgeCoverage` add what is visibly wrong, and what of the change was not seen.
 * 9. `groupChanges` gathers the differences by the edit that made them.
 */
async function* checkPages(runner: Runner, sides: Sides, verification: Verification): JobSteps {
  const { planner, plan, config, versions, tracker } = verification;
  const { run } = runner;
  const head = await sides.start('head');
  if ('failure' in head) {
    yield { findings: [await headFailure(head.failure, sides)] };
    return;
  }
  const { home, lacks, url } = head.app;
  if (run.url === NO_ADDRESS) yield { url };
  const routes = underHome(verification.routes, home);
  const [start = '/'] = routes;
  tracker.runbook = run.targets?.find(({ side }) => side === 'head')?.runbook;
  const player = await SidePlayer.open(runner, sides, verification.ffmpeg);
  player.touched = tracker.touched;
  const given = givenFlows(verification, start);
  const context = {
    ...verification,
    // The search goes on from where the given steps end, and visits the given addresses when it has signed in.
    config: given.length > 0 ? { ...config, flows: [...(config.flows ?? []), ...given] } : config,
    routes: [...routes, ...(verification.visit ?? [])],
    saveFlow: given.length > 0 ? undefined : verification.saveFlow,
    runner,
    player,
  };
  const unlock = answerBasicAuth.bind(undefined, context);
  const comparer = new SideComparer(runner, sides, player, { ...verification, unlock });
  const explores = (verification.reaches || Boolean(config.signIn && !verification.isNarrowed)) && !comparer.noBase;
  tracker.notesAllPages = explores && !verification.isNarrowed;
  const planRoutes = (wave: string[]) => planner.routes(config, wave);
  let givenCells: Cell[] = [];
  let weakened: Finding[] = [];
  let reached: Finding[] = [];
  let incomplete: Defect | undefined;
  try {
    if (plan) await comparer.playBoth(plan);
    if (verification.crawls) yield await comparer.crawl(routes, planRoutes, 'crawl');
    else if (tracker.notesAllPages && !comparer.noBase && !(await comparer.findings()).some(isFinal))
      yield await comparer.crawl(routes, planRoutes, 'aside');
    // The first flow opens the start page before its own. What ran there counts as seen, so it must be compared.
    else if (!plan?.parallel && tracker.ledger && !comparer.noBase)
      await comparer.crawl([start], planRoutes, 'aside', false);
    if (!tracker.isSatisfied() && !(await comparer.findings()).some(isFinal)) await comparer.playSkipped();
    if (given.length > 0 && !player.headCrash)
      givenCells = await comparer.playBoth(
        rekeyed(asGiven(planner.apart(config, given), config.baseUrl ?? config.url), 'given~'),
        'caller',
      );
    if (versions && !player.headCrash) weakened = await findWeakened(runner, player, versions);
    await comparer.compare();
    incomplete = await comparer.incompleteness();
    if (given.length > 0 && verification.saveFlow)
      yield await saveGiven(runner, verification.saveFlow, given, givenCells);
    // The author of a change that has failed for good need not wait for a search.
    const isSettled = !context.saveFlow && !verification.paths && (await comparer.findings()).some(isFinal);
    if (explores && !comparer.noBase && !player.headCrash && !isSettled && !incomplete) {
      const runsSuite = verification.reaches && !verification.isNarrowed;
      const { paths = [], ...ofSuite } = runsSuite ? await checkSuite(context, verification.oldTests) : {};
      yield ofSuite;
      reached = yield* reachChange(context, paths);
    }
  } finally {
    const { noBase } = comparer;
    const found = await comparer.findings();
    const isNew = (one: Finding) => !found.some(({ code, summary }) => code === one.code && summary === one.summary);
    incomplete ??= callsNobody(player.data.unanswered, !noBase) ?? excusedByLack(found, lacks);
    const base = run.targets?.find(({ side }) => side === 'base');
    if (base && player.baseIsCached && !base.failure) base.cached = true;
    yield {
      ...player.data.outsideUse(),
      findings: [...found, ...weakened, ...reached.filter(isNew), ...(noBase ? [noBase] : [])],
      defects: [...(incomplete ? [withCause(incomplete, found)] : []), ...deadEnds(givenCells, found)],
      warnings: lacks ? [lacks] : [],
    };
  }
  yield { findings: newFlaws(run.cells), warnings: statesLeftOut(run.cells), defects: unrepeatedErrors(run.findings) };
  yield judgeCoverage(run.cells, tracker, { ...verification, hasFailed: run.findings.some(isFinal) });
  yield await groupChanges(runner, tracker);
}
