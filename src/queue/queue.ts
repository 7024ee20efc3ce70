import type { Context } from '../core/context.ts';
import type { QueuedRequest } from '../core/order.ts';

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
