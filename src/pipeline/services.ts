import type { BrowserPool } from '../browser/launch/pool.ts';
import type { Context } from '../core/context.ts';

/** A request's context, and what the process shares between requests. */
export interface Services extends Context {
  browsers: BrowserPool;
  /** Waits until the proof of a run-book may start, and holds its place in the queue. */
  proofTurn?(context: Context): Promise<Disposable>;
}
