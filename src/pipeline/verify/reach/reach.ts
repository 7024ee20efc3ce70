import { type Finding, isFinal } from '../../../core/finding.ts';
import { logDecision } from '../../../host/debug-log.ts';
import type { JobSteps, StepResult } from '../../runner.ts';
import { isUnrepeated } from '../findings/cell-findings.ts';
import { countSoundCells, crashesOnBothSides } from '../sides/crashed-pages.ts';
import { brokenSignIn } from '../sign-in/broken-sign-in.ts';
import { judgePaths } from './judge-paths.ts';
import { labelOf, pathOf, type SearchPath } from './path.ts';
import {
  captureOf,
  comparePaths,
  detoursOf,
  type PlayedPaths,
  planPaths,
  playOnBase,
  playPaths,
  wasPlayed,
  wentAlike,
  wentAsScouted,
} from './play-paths.ts';
import { recallPaths, rememberPaths } from './remembered-paths.ts';
import { savePath } from './save-path.ts';
import type { SearchContext, TriedPath } from './scout.ts';
import { PathSearch } from './search.ts';

const OFFER = '`verify --save-flow` stores this path as a flow.';

type Compared = Awaited<ReturnType<typeof searchAndCompare>>;

/** The paths that must come before this one: all that sign its account in, or those before it among them. */
function entryBefore(path: SearchPath, { search, broken }: Compared): TriedPath[] {
  const { sessions } = search.signIns;
  const session = sessions.find(({ useState }) => useState && useState === path.start.useState);
  if (session) return session.entry.map(({ tried }) => tried);
  const isIt = (one: TriedPath) => labelOf(one.path) === path.start.label;
  const entries = [broken?.entry ?? [], ...sessions.map(({ entry }) => entry.map(({ tried }) => tried))];
  const own = entries.find((entry) => entry.some(isIt)) ?? [];
  return own.slice(0, own.findIndex(isIt));
}

async function saveBestPath(compared: Compared): Promise<StepResult> {
  const { search, paths, cells, findings, broken } = compared;
  const { runner, saveFlow } = search.context;
  const label = (broken?.finding ?? findings.find(({ blocking }) => blocking) ?? findings[0])?.flow;
  const { path } = paths.find((one) => labelOf(one.path) === label) ?? paths.find(({ hasGained }) => hasGained) ?? {};
  const cell = path && cells.find(({ flow }) => flow === labelOf(path));
  if (!path || !cell) return { warnings: ['No flow was saved: no path was needed, or none found anything.'] };
  const isBroken = broken?.finding.flow === cell.flow;
  return savePath(runner, saveFlow, { path, cell, entry: entryBefore(path, compared), isBroken });
}

/** Where the change has edited the form, the base is signed in to by steps of its own. */
async function signInOnBase(search: PathSearch, played: PlayedPaths): Promise<PlayedPaths> {
  const entries = search.signIns.sessions.flatMap(({ entry }) => entry.map(({ tried }) => tried));
  if (entries.every((one) => wentAlike(captureOf(played, played.head, one), captureOf(played, played.base, one))))
    return played;
  const own = await search.signIns.entriesOnBase();
  if (own.size === 0) return played;
  const basePlan = planPaths(
    search.context,
    played.paths.map((one) => own.get(labelOf(one.path)) ?? one),
  );
  return { ...played, basePlan, base: await playOnBase(search.context, basePlan) };
}

/** Plays what the search found on both sides. Code counts as run only on a path that is compared. */
async function replay(search: PathSearch, more: TriedPath[], forget?: () => void): Promise<PlayedPaths | undefined> {
  const { tracker, player } = search.context;
  const { least, withWriters } = search.record.chosen(more);
  const [recall, scouted] = [tracker.ledger?.checkpoint(), tracker.progress()];
  const isFaithful = (played: PlayedPaths) =>
    least.every((one) => !one.capture || wentAsScouted(one.capture, captureOf(played, played.head, one)));
  forget?.();
  if (least.length === 0 || player.headCrash) return undefined;
  let played = await playPaths(search.context, least);
  const fallsShort = !isFaithful(played) || tracker.progress() < scouted;
  if (fallsShort && withWriters.length > least.length && !player.headCrash) {
    forget?.();
    played = await playPaths(search.context, withWriters);
  }
  // Nobody asked for a path, so one that a side could not play is no defect. But what it ran was not compared.
  const playable = played.paths.filter((one) => wasPlayed(played, one));
  if (playable.length < played.paths.length) {
    forget?.();
    if (playable.length === 0 || player.headCrash) return undefined;
    return signInOnBase(search, await playPaths(search.context, playable));
  }
  // A server runs some code only once, such as that of a module as it loads. One that was restarted has run it again.
  if (isFaithful(played) && !withWriters.some(({ writes }) => writes) && tracker.progress() < scouted) recall?.();
  return player.headCrash ? played : signInOnBase(search, played);
}

/** Searches, and compares the sides along what was found. */
async function searchAndCompare(search: PathSearch, ofTests: SearchPath[], forget?: () => void) {
  const { context } = search;
  await search.run(ofTests, await recallPaths(context));
  const broken = context.player.headCrash ? undefined : await brokenSignIn(search.signIns);
  const tried = new Set(search.record.chosen().least.map(({ path }) => labelOf(path)));
  const again = (context.paths ?? []).flatMap((flow) =>
    tried.has(flow.id ?? '') ? [] : { path: pathOf(flow), hasGained: false },
  );
  const played = await replay(search, [...(broken?.entry ?? []), ...again], forget);
  const paths = played?.paths ?? [];
  const cells = played ? await comparePaths(context, played) : [];
  const findings = await judgePaths(cells, paths, await detoursOf(context, paths, cells), context);
  return { search, paths, cells, broken, findings };
}

const rulesOutAPass = (finding: Finding): boolean => isFinal(finding) || isUnrepeated(finding);

/** Whether a longer search could not change the verdict. */
function isSettled({ endedEarly, context: { player, tracker, runner } }: PathSearch, findings: Finding[]): boolean {
  if (!endedEarly || player.headCrash !== undefined || findings.some(rulesOutAPass)) return true;
  return endedEarly === 'arrived' && !tracker.isWorthSeeking(runner.run.cells);
}

/** A page that wants an item may crash when it is opened without one. If the base does too, what ran has shown nothing. */
function deadEndsOf({ paths, cells, findings }: Compared): Set<string> {
  const gained = paths.flatMap(({ path, hasGained }) => (hasGained ? labelOf(path) : []));
  const crashing = cells.filter((cell) => gained.includes(cell.flow) && crashesOnBothSides(cell));
  return new Set(findings.some(rulesOutAPass) ? [] : crashing.map(({ flow }) => flow));
}

/** Signs in, looks for ways to the changed code that has not run, compares the sides along them, and returns the findings. */
export async function* reachChange(context: SearchContext, ofTests: SearchPath[]): JobSteps<Finding[]> {
  const { tracker, runner, player, saveFlow } = context;
  const forget = tracker.ledger?.checkpoint();
  let compared = await searchAndCompare(new PathSearch(context, true), ofTests, forget);
  const deadEnds = deadEndsOf(compared);
  const mayGoRound = deadEnds.size > 0 && player.data.mayWrite && player.headCrash === undefined;
  if (mayGoRound || !isSettled(compared.search, compared.findings)) {
    logDecision('head: the first paths settled nothing, so the search starts again');
    runner.dropCells(compared.cells);
    forget?.();
    compared = await searchAndCompare(new PathSearch(context, false, deadEnds), ofTests, forget);
  }
  const { search, paths, cells, findings, broken } = compared;
  if (forget && deadEndsOf(compared).size > 0)
    await countSoundCells(player, { plan: planPaths(context, paths), cells, forget }, { tracker, restrained: true });
  yield { warnings: search.warnings };
  await rememberPaths(context, paths);
  if (saveFlow) yield await saveBestPath(compared);
  const offered = findings.map((finding) => ({ ...finding, hint: `${finding.hint} ${OFFER}` }));
  return broken ? [broken.finding, ...offered] : offered;
}
