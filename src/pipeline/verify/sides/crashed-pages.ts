// A page may run changed code and then crash, as it does on the base. What ran there has shown nothing.
import { type Cell, finalAttempts } from '../../../core/run.ts';
import { lastStatus } from '../reach/scout.ts';

export const crashesOnBothSides = (cell: Cell): boolean =>
  [finalAttempts(cell), finalAttempts(cell, 'base')].every(([capture]) => lastStatus(capture) >= 500);

/** For a cell whose sides have been compared. */
export const crashesAlike = (cell: Cell): boolean => crashesOnBothSides(cell) && !cell.comparison?.moved.length;
