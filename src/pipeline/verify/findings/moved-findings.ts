import { handleAndText } from '../../../compare/causes/pair-elements.ts';
import { describePush } from '../../../core/change-group.ts';
import { groupBy } from '../../../core/collections.ts';
import { type ChangedValue, describeMoved, identityOf, type PushedParts } from '../../../core/comparison.ts';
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

/** The parts that look different, as one reading for the page at rest and one for each state that adds any. */
function joinedPixels(readings: ChangedValue[]): ChangedValue[] {
  const parts = readings.filter(({ kind }) => kind === 'pixels');
  return [...groupBy(parts, ({ state }) => state)].map(([state, own]) => {
    // One of each sort comes first, so that forty rows do not crowd out a button.
    const sorts = [...groupBy(own, ({ after = '' }) => handleAndText(after)[0]).values()];
    const names = [...sorts.map(([first]) => first), ...sorts.flatMap((same) => same.slice(1))].map((one) =>
      clip(oneLine(one?.after ?? ''), 80),
    );
    const more = names.length > MOST_TOLD ? ` and ${names.length - MOST_TOLD} more` : '';
    return { kind: 'pixels', state, after: names.slice(0, MOST_TOLD).join(', ') + more };
  });
}

/** Tells each difference once, for the page at rest if it shows there. */
export function changeSummary(readings: ChangedValue[], push?: PushedParts & Pick<ChangedValue, 'state'>): string {
  const atRestFirst = readings.toSorted((one, other) => Number(Boolean(one.state)) - Number(Boolean(other.state)));
  const distinct = [...groupBy(atRestFirst, identityOf).values()].map(([first]) => first as ChangedValue);
  const words = distinct.filter(({ kind }) => kind !== 'pixels');
  // A control's name is text too.
  const isQuiet = ({ kind }: ChangedValue) => kind === 'control' && words.some((one) => one.kind === 'text');
  const rank = (one: ChangedValue) => 2 * Number(Boolean(one.state)) + Number(isQuiet(one));
  const told = words.toSorted((one, other) => rank(one) - rank(other));
  const looks = joinedPixels(distinct);
  const shown = [...told.slice(0, MOST_TOLD).map(focused), ...looks.slice(0, 2)];
  const left = told.length + looks.length - shown.length;
  const clauses = [
    ...shown.toSorted((one, other) => rank(one) - rank(other)).map(describeMoved),
    ...(left > 0 ? [`and ${left} more`] : []),
    ...(push ? [[describePush(push), push.state].filter(Boolean).join(' ')] : []),
  ];
  return `Changed: ${clauses.join('; ')}.`;
}

/** New problems of some kinds are findings of their own. */
export const isOnlyAChange = ({ kind, after }: ChangedValue): boolean =>
  !(after && /^(?:uncaught|request|page)$/.test(kind));

/** What moved in a cell without being wrong, and what could not be compared. */
export function movedFindings(cell: Cell, failOnChange: boolean): Finding[] {
  const { moved: all = [], unstable = [], screens = [] } = cell.comparison ?? {};
  const moved = all.filter(isOnlyAChange);
  // Pixels move with any text.
  const isRead = (state?: string) =>
    moved.some((one) => one.kind !== 'pixels' && !one.where && (!one.state || one.state === state));
  // A problem's summary holds a line number, which any edit above it would move.
  const seen = moved.filter(({ kind, step }) => kind !== 'pixels' && step !== undefined);
  const changed: Finding = {
    code: 'changed',
    blocking: failOnChange,
    summary: changeSummary(moved.filter(({ kind, state }) => kind !== 'pixels' || !isRead(state))),
    hint: 'See it with `diff`. If it is meant, a person can run `verify --accept`.',
    digest: hashJson(
      'changed',
      cell.flow,
      cell.viewport,
      seen,
      // A state that is the same on both sides must not void what was accepted before states were compared.
      screens.filter(({ state, digest }) => !state || digest).map(({ digest }) => digest),
      moved.length,
    ),
  };
  const restless = unstable.find(({ kind }) => kind === 'pixels') ?? unstable[0];
  const shown = clip(oneLine(restless?.after ?? restless?.before ?? ''), 160);
  const summary = `Differs from one load to the next, so it is no change: ${shown}.`;
  const noise = note('unstable', summary, 'List its selector under "mask" to leave it out.');
  return [...(moved.length ? [changed] : []), ...(unstable.length ? [noise] : [])];
}
