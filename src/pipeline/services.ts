import type { BrowserPool } from '../browser/pool.ts';
import type { Context } from '../core/context.ts';

/** A request's context, and what the process shares between requests. */
export interface Services extends Context {
  browsers: BrowserPool;
}
