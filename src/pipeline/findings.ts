import type { Capture } from '../core/capture.ts';
import type { Finding } from '../core/finding.ts';
import { DEFAULTS } from '../core/limits.ts';
import { attemptsOn, type Cell, finalAttempts } from '../core/run.ts';

/** A finding that does not block. */
export function note(code: Finding['code'], summary: string, hint: string): Finding {
  return { code, blocking: false, summary, hint };
}

function flakiness(finals: Capture[], all: Capture[]): Finding | undefined {
  const count = (outcome: Capture['outcome']) => finals.filter((one) => one.outcome === outcome).length;
  const [passed, failed] = [count('passed'), count('failed')];
  const [failure] = all.find(({ outcome }) => outcome === 'failed')?.findings ?? [];
  if (passed === 0 || !failure) return undefined;
  const isRepeated = finals.length > 1;
  return {
    code: 'flaky',
    // A flow's own `retries` forgives a first failure; `--repeat` is there to find one.
    blocking: isRepeated,
    summary: failed
      ? `The flow is flaky: it passed ${passed} and failed ${failed} of ${finals.length} times.`
      : `The flow is flaky: it passed only on a retry, after this: ${failure.summary}`,
    hint: 'Look for a race, or for data that an earlier run leaves behind.',
  };
}

/** Which cell a finding belongs to. */
export function flowAndViewport({ flow, viewport }: Cell): Pick<Finding, 'flow' | 'viewport'> {
  return { flow, viewport: viewport === DEFAULTS.viewport.name ? undefined : viewport };
}

/** A cell's findings on the head, over all its rounds and attempts, each told once. */
export function findingsOf(cell: Cell): Finding[] {
  const finals = finalAttempts(cell);
  const telling = finals.find(({ outcome }) => outcome === 'failed') ?? finals.find(({ findings }) => findings.length);
  const flaky = flakiness(finals, attemptsOn(cell, 'head'));
  return [...(flaky ? [flaky] : []), ...(telling?.findings ?? [])].map((finding) => ({
    ...finding,
    ...flowAndViewport(cell),
  }));
}
