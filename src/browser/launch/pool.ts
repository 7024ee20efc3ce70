import type { BrowserContextOptions } from 'playwright-core';
import type { Context } from '../../core/context.ts';
import type { BrowserChoice } from '../../core/plan.ts';
import { swallow } from '../../host/debug-log.ts';
import { makeScratch, sweepScratch } from '../../host/scratch.ts';
import type { LaunchRecipe } from './launch.ts';
import type { RunningBrowser, Tab, TabUse } from './running-browser.ts';

/** A browser, lent to one request. */
export interface BrowserLease extends AsyncDisposable {
  failedLaunches: number;
  /** Tells one browser from another. */
  version: string;
  isAlive(): boolean;
  /** A context that nothing has used, with the probe installed, its trace begun and one blank page. */
  open(options: BrowserContextOptions, use?: TabUse): Promise<Tab>;
}

/** Lends browsers to requests. Requests that need the same browser share a process, and never a context. */
export class BrowserPool implements AsyncDisposable {
  /** Whether the last browser used stays open, with a fresh context ready. */
  keepWarm: boolean;
  readonly #running = new Map<string, RunningBrowser>();
  /** Leases are granted one at a time, so that two requests never launch the same browser twice. */
  #turn: Promise<unknown> = Promise.resolve();

  constructor({ keepWarm = false } = {}) {
    this.keepWarm = keepWarm;
  }

  async lease(choice: BrowserChoice, context: Context): Promise<BrowserLease> {
    const recipe = await (await import('./launch.ts')).recipeFor(choice, context);
    const granted = this.#turn.then(() => this.#grant(recipe, choice, context));
    this.#turn = granted.catch(swallow);
    return granted;
  }

  async #grant(recipe: LaunchRecipe, choice: BrowserChoice, context: Context): Promise<BrowserLease> {
    const key = JSON.stringify(recipe);
    const known = this.#running.get(key);
    if (known) known.users++;
    if (known && (await known.answers())) return this.#leaseOf(known, recipe, 0);
    known?.close().catch(swallow);
    this.#running.delete(key);

    sweepScratch().catch(swallow);
    const [{ launch }, { RunningBrowser }] = await Promise.all([import('./launch.ts'), import('./running-browser.ts')]);
    const scratch = await makeScratch();
    const { browser, failedLaunches } = await launch(recipe, choice, context, scratch.folder).catch(async (error) => {
      await scratch[Symbol.asyncDispose]();
      throw error;
    });
    const running = new RunningBrowser(browser, scratch);
    running.users++;
    this.#running.set(key, running);
    return this.#leaseOf(running, recipe, failedLaunches);
  }

  #leaseOf(running: RunningBrowser, { headless }: LaunchRecipe, failedLaunches: number): BrowserLease {
    return {
      failedLaunches,
      version: running.version(),
      isAlive: () => running.isAlive(),
      open: (options, use) => running.open(options, use),
      [Symbol.asyncDispose]: async () => {
        running.users--;
        running.closeTabsAhead();
        const kept = this.keepWarm && headless && running.isAlive() ? running : undefined;
        await this.#close((other) => other.users === 0 && other !== kept);
        if (kept?.users === 0) kept.prepareForNext();
      },
    };
  }

  async #close(isDone: (running: RunningBrowser) => boolean): Promise<void> {
    const done = [...this.#running].filter(([, running]) => isDone(running));
    for (const [key] of done) this.#running.delete(key);
    await Promise.allSettled(done.map(([, running]) => running.close()));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#close(() => true);
  }
}
