import fs from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Browser, BrowserContext, BrowserContextOptions, Page } from 'playwright-core';
import type { Context } from '../core/context.ts';
import { DefectError } from '../core/defect.ts';
import type { BrowserChoice } from '../core/plan.ts';
import { clip, oneLine } from '../core/text.ts';
import { packagePath } from '../host/installation.ts';
import { makeScratch, sweepScratch } from '../host/scratch.ts';
import { findBrowser } from './executable.ts';
import { loadPlaywright, registerInspector } from './playwright.ts';

const FIRST_BACKOFF_MS = 1500;

/** A browser, lent to one request. */
export interface Lease extends AsyncDisposable {
  failedLaunches: number;
  isAlive(): boolean;
  /** A context that nothing has used, with the probe installed and one blank page. */
  open(options: BrowserContextOptions): Promise<{ context: BrowserContext; page: Page }>;
}

async function executableFor(choice: BrowserChoice, context: Context): Promise<string | undefined> {
  if (choice.channel && choice.channel !== 'chromium') return undefined;
  const found = await findBrowser(choice, context.env);
  if (found) return found;
  if (choice.download) return (await import('./install.ts')).installBrowser(context);
  throw new DefectError('browser_not_installed', 'No Chromium, Chrome or Edge was found.', 'Run `looksee install`.');
}

async function launch(choice: BrowserChoice, context: Context, artifactsDir: string): Promise<Browser> {
  const executablePath = await executableFor(choice, context);
  await registerInspector();
  for (let attempt = 1; ; attempt++) {
    try {
      return await loadPlaywright().chromium.launch({
        ...(executablePath ? { executablePath } : { channel: choice.channel }),
        headless: choice.headless,
        env: context.env,
        artifactsDir,
        handleSIGINT: false,
        handleSIGTERM: false,
        handleSIGHUP: false,
      });
    } catch (error) {
      if (attempt >= choice.attempts) {
        throw new DefectError(
          executablePath ? 'run_failed' : 'browser_not_installed',
          `The browser did not start: ${clip(oneLine((error as Error).message), 300)}`,
          'Run `looksee install`, or point LOOKSEE_BROWSER at a Chromium that starts.',
        );
      }
      await sleep(FIRST_BACKOFF_MS * 2 ** (attempt - 1), undefined, { signal: context.signal });
    }
  }
}

export class BrowserPool implements AsyncDisposable {
  async lease(choice: BrowserChoice, context: Context): Promise<Lease> {
    void sweepScratch();
    const scratch = await makeScratch();
    const browser = await launch(choice, context, scratch.folder);
    const probe = await fs.readFile(packagePath('dist/inpage/probe.js'), 'utf8');
    return {
      failedLaunches: 0,
      isAlive: () => browser.isConnected(),
      async open(options) {
        const context = await browser.newContext(options);
        await context.addInitScript(probe);
        return { context, page: await context.newPage() };
      },
      async [Symbol.asyncDispose]() {
        await browser.close();
        await scratch[Symbol.asyncDispose]();
      },
    };
  }

  async [Symbol.asyncDispose](): Promise<void> {}
}
