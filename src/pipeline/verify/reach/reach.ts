import type { Flow } from '../../../core/config.ts';
import type { Finding } from '../../../core/finding.ts';
import type { Plan } from '../../../core/plan.ts';
import { type Cell, finalAttempts } from '../../../core/run.ts';
import type { CapturesByCell } from '../../../store/capture-cache.ts';
import { planFor, rekeyed } from '../../plans.ts';
import type { JobSteps, StepResult } from '../../runner.ts';
import { compareSides } from '../sides/compare-sides.ts';
import { judgePaths, newsOf, stepsInCommon, toldIn } from './judge-paths.ts';
import { labelOf, pathAsFlow, pathOf, visit } from './path.ts';
import { savePath } from './save-path.ts';
import { type PromisingPath, type SearchContext, scout } from './scout.ts';

const RESTRAINED = { restrained: true };
const OFFER = '`verify --save-flow` stores this path as a flow.';

/** One at a time, so that paths that write do so in the same order on both sides. */
function planOf({ config, planner }: SearchContext, flows: Flow[]): Plan {
  const mask = [...(config.mask ?? []), ...(config.flows ?? []).flatMap((flow) => flow.mask ?? [])];
  return { ...planner.apart({ ...config, mask, viewports: config.viewports?.slice(0, 1) }, flows), workers: 1 };
}

/** Plays the paths on both sides, and keeps those that both played: nobody asked for the rest, so they are no defect. */
async function playBoth(searchContext: SearchContext, finds: PromisingPath[]): Promise<Cell[]> {
  const { runner, player, tracker } = searchContext;
  const flows = finds.map(({ path }) => pathAsFlow(path));
  const whole = rekeyed(planOf(searchContext, flows), 'reach~');
  const head = await player.play('head', whole, 'head', { ...RESTRAINED, tracker });
  const base = await player.playBase(whole, 'base', RESTRAINED);
  runner.services.signal.throwIfAborted();
  const played = (captures: CapturesByCell) =>
    captures.filter(([, one]) => one.outcome !== 'unverified').map(([key]) => key);
  const plan = planFor(whole, new Set(played(head).filter((key) => played(base).includes(key))));
  const cells = runner.addCells(plan, { reached: true });
  runner.record([...head, ...base]);
  for (const cell of cells) {
    cell.path = flows.find(({ id }) => id === cell.flow);
    const [[capture], alike] = [finalAttempts(cell, 'base'), stepsInCommon(cell)];
    if (capture) capture.screens = capture.screens?.filter(({ step }) => step <= alike);
  }
  const told = toldIn(runner.run.cells);
  if (!player.headCrash) await compareSides(runner, player, plan, cells, RESTRAINED, (cell) => newsOf(cell, told));
  return cells;
}

/** For paths that the base could not follow: what it does with the controls in the same places, and on the last page. */
async function detoursOf(searchContext: SearchContext, finds: PromisingPath[], cells: Cell[]) {
  const isInDoubt = (cell: Cell) => stepsInCommon(cell) < Infinity && finalAttempts(cell)[0]?.problems?.length;
  const doubtful = finds.filter(({ path }) => cells.some((cell) => cell.flow === labelOf(path) && isInDoubt(cell)));
  const flows = doubtful.flatMap(({ path, route }) => [
    pathAsFlow(path, { byPosition: true }),
    ...(route ? [pathAsFlow({ start: visit(route, path.start.useState), moves: [] })] : []),
  ]);
  if (flows.length === 0) return [];
  const plan = planOf(
    searchContext,
    flows.map((flow, index) => ({ ...flow, id: `detour-${index}` })),
  );
  const captures = await searchContext.player.playBase(plan, 'base-detour', RESTRAINED);
  // The base's lack of a page does not excuse a new control that leads to it.
  return captures.map(([, one]) => ({
    ...one,
    problems: one.problems?.filter(({ kind, status }) => kind !== 'page' || status !== 404),
  }));
}

async function saveBestPath(
  { runner, saveFlow }: SearchContext,
  finds: PromisingPath[],
  cells: Cell[],
  findings: Finding[],
): Promise<StepResult> {
  const label = (findings.find(({ blocking }) => blocking) ?? findings[0])?.flow;
  const find = finds.find(({ path }) => labelOf(path) === label) ?? finds.find(({ hasGained }) => hasGained);
  const cell = find && cells.find(({ flow }) => flow === labelOf(find.path));
  if (find && cell) return savePath(runner, saveFlow, find.path, cell);
  return { warnings: ['No flow was saved: no path was needed, or none found anything.'] };
}

/** Looks for ways to the changed code that has not run, compares the sides along them, and returns the findings. */
export async function* reachChange(searchContext: SearchContext): JobSteps<Finding[]> {
  const { tracker, player, saveFlow } = searchContext;
  // Code counts as run only on a path that is compared.
  const forget = tracker.ledger?.checkpoint();
  const { finds, warnings } = await scout(searchContext, (flows) => planOf(searchContext, flows));
  yield { warnings };
  for (const flow of searchContext.paths ?? [])
    if (!finds.some(({ path }) => labelOf(path) === flow.id)) finds.push({ path: pathOf(flow), hasGained: false });
  const recall = tracker.ledger?.checkpoint();
  forget?.();
  const cells = finds.length > 0 && !player.headCrash ? await playBoth(searchContext, finds) : [];
  const isReplayed = (cell: Cell) => finalAttempts(cell)[0]?.steps.every(({ status }) => status === 'passed');
  // A server runs some code only once, such as that of a module as it loads.
  if (cells.length === finds.length && cells.every(isReplayed)) recall?.();
  const findings = await judgePaths(cells, finds, await detoursOf(searchContext, finds, cells), searchContext);
  if (saveFlow) yield await saveBestPath(searchContext, finds, cells, findings);
  return findings.map((finding) => ({ ...finding, hint: `${finding.hint} ${OFFER}` }));
}
