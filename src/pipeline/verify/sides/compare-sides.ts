import { type CapturePair, compareCaptures } from '../../../compare/captures.ts';
import type { Side } from '../../../core/capture.ts';
import type { ChangedValue } from '../../../core/comparison.ts';
import type { Plan } from '../../../core/plan.ts';
import { type Cell, finalAttempts } from '../../../core/run.ts';
import type { Runner } from '../../runner.ts';
import { planFor } from '../plan/plans.ts';
import type { SidePlayer, SidePlayOptions } from './side-player.ts';

const LOOKS_LIKE_TIME = /\d:\d\d|\bago\b|\d{4}-\d\d-\d\d|\d\/\d\d?\/\d\d/;
const isOnScreen = ({ step }: ChangedValue): boolean => step !== undefined;

function pairOf(cell: Cell): CapturePair | undefined {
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
  playOptions?: SidePlayOptions,
  movedIn = (cell: Cell): ChangedValue[] => cell.comparison?.moved ?? [],
): Promise<void> {
  const compare = async (some: Cell[]) => {
    for (const cell of some) {
      const pair = pairOf(cell);
      if (pair) cell.comparison = await compareCaptures(runner.scratch, pair);
    }
  };
  const recheck = async (side: Side, isDoubtful: (moved: ChangedValue) => boolean) => {
    const isSound = (cell: Cell) => [pairOf(cell)?.base, pairOf(cell)?.head].every((one) => one?.outcome === 'passed');
    const doubtful = cells.filter((cell) => isSound(cell) && movedIn(cell).some(isDoubtful));
    if (doubtful.length === 0) return;
    const keys = new Set(doubtful.map(({ key }) => key));
    const captures = await player.play(side, planFor(plan, keys), `${side}-again`, { ...playOptions, recheck: true });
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
