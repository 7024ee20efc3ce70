import { type Cell, checkedCells, finalAttempts } from '../../../core/run.ts';
import { plural } from '../../../core/text.ts';

/** A warning, if some state of a screen was not compared. */
export function statesLeftOut(cells: Cell[]): string[] {
  const [first, ...rest] = checkedCells({ cells }).flatMap((cell) => {
    const parts = finalAttempts(cell)[0]?.statesLeftOut;
    return parts ? `${parts.slice(0, 3).join(', ')} in ${cell.flow}` : [];
  });
  const more = rest.length > 0 ? `, and parts of ${plural(rest.length, 'other screen')}` : '';
  return first ? [`Not compared: ${first}${more}.`] : [];
}
