import { flowLabel } from '../../core/config.ts';
import type { PinnedInputs } from '../../core/order.ts';
import type { Run } from '../../core/run.ts';
import { cellsOfFlow } from './read-run.ts';

/** A commit with no configuration borrows the working tree's, whose flows may all be newer than a run that crawled. */
export function withoutLaterFlows(failed: Run, pin: PinnedInputs): PinnedInputs {
  const knewAFlow = pin.config.flows?.some((flow, index) => cellsOfFlow(failed, flowLabel(flow, index)).length > 0);
  return knewAFlow || failed.cells.length === 0 ? pin : { ...pin, config: { ...pin.config, flows: undefined } };
}

/** Has the paths that the run found played again: a fix that restores the old code leaves nothing to lead to them. */
export function withPathsOf(failed: Run, pin: PinnedInputs): PinnedInputs {
  const paths = failed.cells.flatMap(({ path }) => path ?? []);
  if (paths.length === 0) return pin;
  // A path is judged by comparing two sides, so there must be two even if they are the same.
  const change = pin.change?.identical ? { ...pin.change, base: pin.change.head, identical: false } : pin.change;
  return { ...pin, change, paths };
}
