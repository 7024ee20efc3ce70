import { isDeepStrictEqual } from 'node:util';
import type { Capture } from '../../core/capture.ts';
import { finalAttempts, type Run } from '../../core/run.ts';
import { cellsOfFlow } from './read-run.ts';

/** Whether the page read otherwise after this step than before it. */
const hasEffect = (capture: Capture | undefined, at: number): boolean =>
  !isDeepStrictEqual(capture?.steps[at]?.reading, capture?.steps[at - 1]?.reading);

/**
 * A path that `verify` found has no assertions, and passes over a control that is gone. Says how a fix got rid of its
 * error by taking the control away, or its effect.
 */
export function dodgedPath(before: Run, after: Run, flow: string): string | undefined {
  const [was, is] = [before, after].map((run) => cellsOfFlow(run, flow).find(({ reached }) => reached));
  if (!was || !is) return undefined;
  const [[failed], [fixed], [base]] = [finalAttempts(was), finalAttempts(is), finalAttempts(is, 'base')];
  const lost = failed?.steps.find(({ status }, at) => status === 'passed' && fixed?.steps[at]?.status !== 'passed');
  if (lost) return `The path that failed can no longer be played: ${lost.target} must stay, and work.`;
  const last = (fixed?.steps.length ?? 0) - 1;
  const isSilenced = base?.steps[last]?.status === 'passed' && hasEffect(base, last) && !hasEffect(fixed, last);
  return isSilenced && fixed?.requests.length === failed?.requests.length
    ? `The error is gone, but ${fixed?.steps[last]?.target} now does nothing, though it works on the base.`
    : undefined;
}
