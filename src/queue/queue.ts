import type { Context } from '../core/context.ts';
import type { PinnedInputs, QueuedRequest } from '../core/order.ts';
import type { Job } from '../pipeline/pipeline.ts';

export interface Receipt {
  id: string;
  /** Whether an identical request was in flight, whose id this is. */
  joined: boolean;
}

/**
 * Where requests wait their turn. `context.cwd` is the project's folder. A request is a run in the project's store from
 * the moment it is taken, so that is where to read how it stands.
 */
export interface Queue {
  submit(order: QueuedRequest, context: Context): Promise<Receipt>;
  /** Takes up the project's requests that a process left waiting when it ended. */
  resume(context: Context): Promise<void>;
  /** Resolves to false if the request had ended already. */
  cancel(id: string, context: Context): Promise<boolean>;
}

/** Turns a request into work for the pipeline, in two steps, between which it may wait or travel. */
export interface Preparer {
  pin(order: QueuedRequest, context: Context): Promise<PinnedInputs>;
  job(order: QueuedRequest, pin: PinnedInputs, context: Context): Promise<Job>;
}
