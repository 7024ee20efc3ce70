// A page may run changed code and then crash, as it does on the base. What ran there has shown nothing.
import type { Capture } from '../../../core/capture.ts';
import type { Plan } from '../../../core/plan.ts';
import { type Cell, finalAttempts, wasSkipped } from '../../../core/run.ts';
import { planFor } from '../../plans.ts';
import { lastPageRequest } from '../reach/scout.ts';
import type { SidePlayer, SidePlayOptions } from './side-player.ts';

/** A form that the search fills badly crashes many a sound handler, so the answer to one is left out. */
function endsOnCrash(capture: Capture | undefined): boolean {
  const last = lastPageRequest(capture);
  const pages = capture?.requests.filter(({ resourceType }) => resourceType === 'document') ?? [];
  if (!last || last.status < 500) return false;
  // The redirects that led there begin with what was asked for.
  const asked = pages.slice(0, pages.indexOf(last)).findLastIndex(({ status }) => Math.floor(status / 100) !== 3) + 1;
  return pages[asked]?.method === 'GET';
}

export const crashesOnBothSides = (cell: Cell): boolean =>
  [finalAttempts(cell), finalAttempts(cell, 'base')].every(([capture]) => endsOnCrash(capture));

/** The counts do not tell which cell ran a line. So they are forgotten, and the cells that did not crash run again. */
export async function countSoundCells(
  player: SidePlayer,
  { plan, cells, forget }: { plan: Plan; cells: Cell[]; forget(): void },
  options: SidePlayOptions,
): Promise<void> {
  forget();
  if (player.headCrash !== undefined) return;
  const sound = cells.filter((cell) => !crashesOnBothSides(cell) && !wasSkipped(cell)).map(({ key }) => key);
  // What a server runs as it starts has been forgotten too.
  await player.restart('head');
  const captures = await player.play('head', planFor(plan, new Set(sound)), 'head-sound', {
    ...options,
    recheck: true,
  });
  if (captures.some(([, capture]) => endsOnCrash(capture))) forget();
}
