// Which errors and failed requests belong to one side, and which come by chance.
import type { BrowserProblem, Capture, Side } from '../core/capture.ts';
import type { ChangedValue } from '../core/comparison.ts';

interface Sides extends Partial<Record<Side, Capture>> {
  /** Later captures of each side. */
  again?: Record<Side, Capture[]>;
}

/** A problem is looked for in so many later captures of its side before it is put down to chance. */
export const LOOKS_FOR_A_PROBLEM = 3;

export const hasProblem = ({ problems = [] }: Capture, { key }: BrowserProblem): boolean =>
  problems.some((one) => one.key === key);

export const missesProblem = (again: Capture[], problem: BrowserProblem): boolean =>
  again.some((one) => !hasProblem(one, problem));

export const cameOnlyOnce = (problem: BrowserProblem, again: Capture[] = []): boolean =>
  problem.kind !== 'page' && again.length >= LOOKS_FOR_A_PROBLEM && !again.some((one) => hasProblem(one, problem));

/** The problems of `one` that none of the `others` has. */
export function problemsOnlyIn(one: Capture | undefined, ...others: (Capture | undefined)[]): BrowserProblem[] {
  const known = new Set(others.flatMap((other) => other?.problems ?? []).map(({ key }) => key));
  // Where the other side never was, it could not show whether it has the problem too.
  const isComparable = ({ state }: BrowserProblem) => !state || !others[0] || others[0].statesWatched?.includes(state);
  return (one?.problems ?? []).filter((problem) => !known.has(problem.key) && isComparable(problem));
}

/** One that a side has every time is its own, as the other may have met it only on data that the first has spoiled. */
export const isRaceOfBoth = (problem: BrowserProblem, ownAgain: Capture[] = [], otherAgain: Capture[] = []): boolean =>
  missesProblem(ownAgain, problem) && otherAgain.some((one) => hasProblem(one, problem));

/** The problems of a side's first capture that the other side does not have. */
export function problemsOfSide({ again, ...first }: Sides, side: Side): BrowserProblem[] {
  const other = side === 'head' ? 'base' : 'head';
  return problemsOnlyIn(first[side], first[other]).filter((one) => !isRaceOfBoth(one, again?.[side], again?.[other]));
}

/** The problems that came with the head, and those that went. */
export function movedProblems(sides: Sides): ChangedValue[] {
  const isGone = (problem: BrowserProblem) => !cameOnlyOnce(problem, sides.again?.base);
  // What the head had only once is a finding of its own, unless it was merely logged.
  const isNew = (problem: BrowserProblem) => problem.kind === 'console' || !cameOnlyOnce(problem, sides.again?.head);
  return [
    ...problemsOfSide(sides, 'head')
      .filter(isNew)
      .map(({ kind, summary }) => ({ kind, after: summary })),
    ...problemsOfSide(sides, 'base')
      .filter(isGone)
      .map(({ kind, summary }) => ({ kind, before: summary })),
  ];
}
