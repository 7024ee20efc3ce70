import type { Capture, Side } from '../core/capture.ts';
import { type ChangedValue, type Comparison, identityOf, type ScreenComparison } from '../core/comparison.ts';
import { type Cell, finalAttempts } from '../core/run.ts';
import { compareExchanges } from './exchanges.ts';
import { changedLines } from './lines.ts';
import type { Explanations } from './noise.ts';
import { movedProblems } from './problems.ts';
import { comparePixels, compareReadings, type ScreenshotPair, shotAt } from './screens.ts';
import { compareUndrawn } from './undrawn.ts';

export interface CapturePair {
  base: Capture;
  head: Capture;
  /** Later captures of each side. */
  again?: Record<Side, Capture[]>;
  explanations?: Explanations;
}

const failedOnPage = (capture: Capture | undefined, hasStatus: (status: number) => boolean): boolean =>
  capture?.outcome === 'failed' &&
  Boolean(capture.problems?.some(({ kind, status = 0 }) => kind === 'page' && hasStatus(status)));

export const isMissingPage = (capture: Capture | undefined): boolean => failedOnPage(capture, (one) => one === 404);

/** The app answered with a 4xx page, which it has drawn like any other. */
export const isRefusedPage = (capture: Capture | undefined): boolean =>
  failedOnPage(capture, (one) => Math.floor(one / 100) === 4);

const isPassed = (capture?: Capture): boolean => capture?.outcome === 'passed';

export const endAlike = (...captures: (Capture | undefined)[]): boolean =>
  captures.every(isPassed) || captures.every(isRefusedPage);

/** Each side's later captures. One that went another way would make every difference look like noise, and is left out. */
export function rechecksOf(cell: Cell): Record<Side, Capture[]> {
  const on = (side: Side) =>
    cell.captures.filter((one) => one.recheck && one.side === side && endAlike(one, finalAttempts(cell, side)[0]));
  return { base: on('base'), head: on('head') };
}

const STACK_FRAME = /\bat .*:\d+:\d+|\bFile ".*", line \d+|\.(?:php|rb)(?::\d+|\(\d+\)| on line \d+)/;

/** A stack trace on an error page names the side's folder, and lines that any edit above them moves. */
function withoutTrace(moved: ChangedValue[], { base, head }: ScreenshotPair): ChangedValue[] {
  const isFrame = (line = '') => STACK_FRAME.test(line);
  const hasTrace = [base, head].every(({ survey }) => survey.status >= 400 && survey.text.some(isFrame));
  const isOfTrace = ({ kind, before, after }: ChangedValue) => kind === 'pixels' || isFrame(before ?? after);
  return hasTrace ? moved.filter((one) => !isOfTrace(one)) : moved;
}

export function movedPixels({ step, regions }: ScreenComparison, unstable: boolean): ChangedValue[] {
  const own = regions.filter((region) => region.unstable === unstable);
  const names = [...new Set(own.flatMap(({ elements }) => elements))].slice(0, 3);
  return own.length ? [{ kind: 'pixels', step, after: names.join(', ') || 'the background' }] : [];
}

/** What each side would have sent to the app. Other hosts are left out, as they mostly get statistics at times of their own. */
function movedHeld({ base, head }: CapturePair): ChangedValue[] {
  const own = ({ held = [] }: Capture) => [
    ...new Set(held.filter((one) => one.includes(' /')).map((one) => one.replace(/\/[^/]*\d[^/]*/g, '/*'))),
  ];
  return changedLines(own(base), own(head)).map((change) => ({ kind: 'held', ...change }));
}

/** What a script shows in states that the other side never gets into. */
function movedReveals({ base, head, again }: CapturePair): ChangedValue[] {
  const statesOf = ({ screens = [] }: Capture) =>
    screens.flatMap(({ step, states = [] }) => states.map((one) => ({ ...one, step })));
  const alone = (one: Capture, other: Capture) => {
    const reached = new Set([other, ...(again?.[other.side] ?? [])].flatMap(statesOf).map(({ state }) => state));
    return statesOf(one).filter(({ state }) => !reached.has(state));
  };
  const states = [alone(base, head), alone(head, base)];
  const [gone = [], come = []] = states.map((some) => some.flatMap(({ reveals = [] }) => reveals));
  return changedLines(gone, come).map((change) => {
    const { step, state } =
      states.flat().find(({ reveals }) => reveals?.includes(change.after ?? change.before ?? '')) ?? {};
    return { kind: 'text', step, state, ...change };
  });
}

/** What stays on screen through several steps is told for the first. */
function firstTimes(readings: ChangedValue[]): ChangedValue[] {
  const seen = new Set<string>();
  return readings.filter((one) => !seen.has(identityOf(one)) && seen.add(identityOf(one)));
}

/** Each step of which either side has a picture, at rest and then in each of its states. */
function momentsOf({ base, head }: CapturePair): { step: number; state?: string }[] {
  const screens = [head, base].flatMap((one) => one.screens ?? []);
  return [...new Set(screens.map(({ step }) => step))]
    .sort((one, other) => one - other)
    .flatMap((step) => {
      const states = screens.flatMap((one) => (one.step === step && one.states) || []).map(({ state }) => state);
      return [{ step }, ...[...new Set(states)].map((state) => ({ step, state }))];
    });
}

/** Compares a cell's captures, whose files are under `folder`. */
export async function compareCaptures(folder: string, pair: CapturePair): Promise<Comparison> {
  const comparison: Comparison = { screens: [], moved: [], unstable: [] };
  for (const moment of momentsOf(pair)) {
    const { step, state } = moment;
    const placed = <One>(one: One): One => ({ ...one, ...moment });
    const shotsOf = (captures: Capture[] = []) => Promise.all(captures.map((one) => shotAt(folder, one, step, state)));
    const [base, head] = await shotsOf([pair.base, pair.head]);
    if (!base || !head) {
      // A state that one side lacks follows from a difference in the page, which is told where it is.
      if (!state) comparison.screens.push({ step, base: base?.file, head: head?.file, identical: false, regions: [] });
      continue;
    }
    const shots: ScreenshotPair = { base, head, repeats: [], explanations: pair.explanations };
    for (const side of ['base', 'head'] as const)
      for (const again of await shotsOf(pair.again?.[side])) if (again) shots.repeats.push([shots[side], again]);
    const [screen, readings] = [await comparePixels(shots, step), compareReadings(shots, step)];
    comparison.screens.push(placed(screen));
    const moved = [
      ...readings.moved,
      ...compareUndrawn(shots),
      ...movedPixels(screen, false),
      ...compareExchanges(shots, step),
    ];
    comparison.moved.push(...withoutTrace(moved, shots).map(placed));
    comparison.unstable.push(...[...readings.unstable, ...movedPixels(screen, true)].map(placed));
  }
  return {
    ...comparison,
    moved: [...movedProblems(pair), ...movedHeld(pair), ...firstTimes([...comparison.moved, ...movedReveals(pair)])],
    unstable: firstTimes(comparison.unstable),
  };
}
