import type { Capture } from '../../../core/capture.ts';
import type { Flow } from '../../../core/config.ts';
import type { Plan } from '../../../core/plan.ts';
import { withoutNumbers } from '../../../core/random-ids.ts';
import { type Cell, finalAttempts } from '../../../core/run.ts';
import type { CapturesByCell } from '../../../store/capture-cache.ts';
import { rekeyed } from '../../plans.ts';
import { compareSides } from '../sides/recheck.ts';
import { newsOf, stepsInCommon, toldIn } from './judge-paths.ts';
import { labelOf, pathAsFlow, pathTo, visit } from './path.ts';
import { endsRefused, lastPathname, planOf, type SearchContext, type TriedPath } from './scout.ts';

const RESTRAINED = { restrained: true };

/** Each path comes after the last one before it that writes, also when only some are played again. */
function flowsOf(paths: TriedPath[]): Flow[] {
  return paths.map(({ path }, at) => {
    const writer = paths.slice(0, at).findLast(({ writes }) => writes);
    return { ...pathAsFlow(path), requires: writer && [labelOf(writer.path)] };
  });
}

/** Paths that have been played on both sides, and are not yet part of the run. */
export interface PlayedPaths {
  paths: TriedPath[];
  plan: Plan;
  /** The base's, where it needs other steps to sign in. */
  basePlan: Plan;
  head: CapturesByCell;
  base: CapturesByCell;
}

export const planPaths = (context: SearchContext, paths: TriedPath[]): Plan =>
  rekeyed(planOf(context, flowsOf(paths)), 'reach~');

export const playOnBase = ({ player }: SearchContext, plan: Plan): Promise<CapturesByCell> =>
  player.playBase(plan, 'base', RESTRAINED);

export async function playPaths(context: SearchContext, paths: TriedPath[]): Promise<PlayedPaths> {
  const { player, tracker } = context;
  const [plan, couldWrite] = [planPaths(context, paths), player.data.mayWrite];
  const [head, base] = await player.both(
    () => player.play('head', plan, 'head', { ...RESTRAINED, tracker }),
    () => playOnBase(context, plan),
  );
  context.runner.services.signal.throwIfAborted();
  // One side may have written what the other then had to hold back.
  return couldWrite === player.data.mayWrite ? { paths, plan, basePlan: plan, head, base } : playPaths(context, paths);
}

export function captureOf({ plan }: PlayedPaths, captures: CapturesByCell, { path }: TriedPath): Capture | undefined {
  const cell = plan.chains.flatMap(({ cells }) => cells).find(({ flow }) => flow.id === labelOf(path));
  return captures.findLast(([key]) => key === cell?.key)?.[1];
}

/** Whether two plays of a path could do the same steps, and ended alike. */
export function wentAlike(one: Capture | undefined, other: Capture | undefined): boolean {
  const courseOf = (whole: Capture) => {
    // The other may have gone on to look at what it stored.
    const capture = { ...whole, steps: whole.steps.slice(0, one?.steps.length) };
    const end = withoutNumbers(lastPathname(capture));
    return [endsRefused(capture) || capture.outcome, end, ...capture.steps.map(({ status }) => status)].join();
  };
  return one !== undefined && other !== undefined && courseOf(one) === courseOf(other);
}

/** Whether a path went as it did for the scout, who may have had to pass over steps for what earlier tries had stored. */
export function wentAsScouted(scouted: Capture, played: Capture | undefined): boolean {
  const steps = scouted.steps.map((step, at) =>
    step.status === 'skipped' ? { ...step, status: played?.steps[at]?.status ?? step.status } : step,
  );
  return wentAlike({ ...scouted, steps }, played);
}

/** Whether both sides played a path to a verdict. */
export const wasPlayed = (played: PlayedPaths, path: TriedPath): boolean =>
  [played.head, played.base].every(
    (captures) => (captureOf(played, captures, path)?.outcome ?? 'unverified') !== 'unverified',
  );

/** Adds the paths to the run, and compares them. */
export async function comparePaths(context: SearchContext, played: PlayedPaths): Promise<Cell[]> {
  const { runner, player } = context;
  const { paths, plan, head, base } = played;
  const cells = runner.addCells(plan, { reached: true });
  runner.record([...head, ...base]);
  const flows = paths.map(({ path }) => pathAsFlow(path));
  for (const cell of cells) {
    cell.path = flows.find(({ id }) => id === cell.flow);
    const [[capture], alike] = [finalAttempts(cell, 'base'), stepsInCommon(cell)];
    if (capture) capture.screens = capture.screens?.filter(({ step }) => step <= alike);
  }
  const told = toldIn(runner.run.cells);
  const plans = { head: plan, base: played.basePlan };
  if (!player.headCrash) await compareSides(runner, player, plans, cells, RESTRAINED, (cell) => newsOf(cell, told));
  return cells;
}

/** For paths that the base could not follow: what it does with the controls in the same places, and on the last page. */
export async function detoursOf(context: SearchContext, paths: TriedPath[], cells: Cell[]): Promise<Capture[]> {
  const isInDoubt = (cell: Cell) => stepsInCommon(cell) < Infinity && finalAttempts(cell)[0]?.problems?.length;
  const doubtful = paths.filter(({ path }) => cells.some((cell) => cell.flow === labelOf(path) && isInDoubt(cell)));
  const flows = doubtful.flatMap(({ path, page }) => [
    pathAsFlow(path, { byPosition: true }),
    ...(page ? [pathAsFlow(pathTo(visit(page.route, path.start)))] : []),
  ]);
  if (flows.length === 0) return [];
  const entries = flowsOf(paths.filter(({ path }) => path.start.saveState));
  const plan = planOf(context, [...entries, ...flows.map((flow, index) => ({ ...flow, id: `detour-${index}` }))]);
  const captures = await context.player.playBase(plan, 'base-detour', RESTRAINED);
  // The base's lack of a page does not excuse a new control that leads to it.
  return captures.map(([, one]) => ({
    ...one,
    problems: one.problems?.filter(({ kind, status }) => kind !== 'page' || status !== 404),
  }));
}
