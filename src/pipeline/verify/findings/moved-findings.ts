import { type ChangedValue, describeMoved } from '../../../core/comparison.ts';
import type { Finding } from '../../../core/finding.ts';
import type { Cell } from '../../../core/run.ts';
import { clip, oneLine } from '../../../core/text.ts';
import { hashJson } from '../../../host/hash.ts';
import { note } from '../../findings.ts';

const MOST_TOLD = 3;

/** The two readings around the place where they part, so that a long line's change is not cut off. */
function focused(moved: ChangedValue): ChangedValue {
  const { before, after } = moved;
  let from = 0;
  while (before && after && from < before.length && before[from] === after[from]) from++;
  const part = (text?: string) => text && clip(oneLine(from > 50 ? `…${text.slice(from - 25)}` : text), 80);
  return { ...moved, where: moved.where && clip(oneLine(moved.where), 120), before: part(before), after: part(after) };
}

function listed(readings: ChangedValue[]): string {
  const isRead = readings.some(({ kind, where }) => kind !== 'pixels' && !where);
  const words = readings.filter(({ kind }) => kind !== 'pixels' || !isRead);
  // Pixels move with any text, and a control's name is text too.
  const quiet = (one: ChangedValue) =>
    one.kind === 'pixels' || (one.kind === 'control' && words.some(({ kind }) => kind === 'text'));
  const told = words.toSorted((one, other) => Number(quiet(one)) - Number(quiet(other)));
  const more = told.length > MOST_TOLD ? `; and ${told.length - MOST_TOLD} more` : '';
  return `${told.slice(0, MOST_TOLD).map(focused).map(describeMoved).join('; ')}${more}`;
}

/** What moved in a cell without being wrong, and what could not be compared. */
export function movedFindings(cell: Cell, failOnChange: boolean): Finding[] {
  const { moved: all = [], unstable = [], screens = [] } = cell.comparison ?? {};
  // New problems of these kinds are findings of their own.
  const moved = all.filter(({ kind, after }) => !(after && /^(?:uncaught|request|page)$/.test(kind)));
  // A problem's summary holds a line number, which any edit above it would move.
  const seen = moved.filter(({ kind, step }) => kind !== 'pixels' && step !== undefined);
  const changed: Finding = {
    code: 'changed',
    blocking: failOnChange,
    summary: `Changed: ${listed(moved)}.`,
    hint: 'See it with `diff`. If it is meant, a person can run `verify --accept`.',
    digest: hashJson(
      'changed',
      cell.flow,
      cell.viewport,
      seen,
      screens.map(({ digest }) => digest),
      moved.length,
    ),
  };
  const restless = unstable.find(({ kind }) => kind === 'pixels') ?? unstable[0];
  const shown = clip(oneLine(restless?.after ?? restless?.before ?? ''), 160);
  const summary = `Differs from one load to the next, so it is no change: ${shown}.`;
  const noise = note('unstable', summary, 'List its selector under "mask" to leave it out.');
  return [...(moved.length ? [changed] : []), ...(unstable.length ? [noise] : [])];
}
