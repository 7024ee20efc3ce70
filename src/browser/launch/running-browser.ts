import fs from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Browser, BrowserContext, BrowserContextOptions, CDPSession, Page } from 'playwright-core';
import { swallow } from '../../host/debug-log.ts';
import { removeFolder, type ScratchFolder } from '../../host/scratch.ts';
import { askInspector, withinLimit } from '../inspect/ask.ts';
import { pageScript } from '../playwright.ts';

export interface Tab {
  context: BrowserContext;
  page: Page;
}

export interface TabUse {
  isTraced?: boolean;
  /** More like it will be asked for, one after the other. */
  isOneOfMany?: boolean;
}

const PING_MS = 5000;
/** The answer to the last request goes out first. */
const HAND_OVER_MS = 40;
const WARM_UP_MARKUP =
  '<h1>A</h1><p>a <b>a</b></p><input value="a"><input type="password" value="a"><button>a</button>';

/** Has the tab's process load its fonts and compile our scripts now, instead of during a run. */
async function warmUp(page: Page): Promise<void> {
  await page.setContent(WARM_UP_MARKUP);
  await askInspector(page.mainFrame(), 'examine', { about: page.locator('button'), options: { use: 'click' } });
  await page.screenshot({ caret: 'initial' });
  await page.setContent('');
}

/** One browser process, and the unused contexts that it holds ready. */
export class RunningBrowser {
  users = 0;
  #protocol?: Promise<CDPSession>;
  #lastOptions?: BrowserContextOptions;
  #spare?: { key: string; tab: Promise<Tab | undefined> };
  readonly #ahead = new Map<string, Promise<Tab | undefined>>();
  #cleaning: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly browser: Browser,
    private readonly scratch: ScratchFolder,
  ) {}

  version(): string {
    return this.browser.version();
  }

  isAlive(): boolean {
    return this.browser.isConnected();
  }

  /** Asks the process itself, which may have died too recently for us to have been told. */
  async answers(): Promise<boolean> {
    try {
      this.#protocol ??= this.browser.newBrowserCDPSession();
      await withinLimit(
        PING_MS,
        this.#protocol.then((protocol) => protocol.send('Browser.getVersion')),
      );
      return true;
    } catch {
      return false;
    }
  }

  async open(options: BrowserContextOptions, { isTraced = true, isOneOfMany }: TabUse = {}): Promise<Tab> {
    if (isOneOfMany) return this.#openAhead(options, isTraced);
    const spare = isTraced && this.#spare?.key === JSON.stringify(options) ? this.#spare : undefined;
    if (spare) this.#spare = undefined;
    // A proxy ends with its app, so no later request could use such a context.
    this.#lastOptions = { ...options, storageState: undefined, proxy: undefined };
    await this.#cleaning;
    return (await spare?.tab) ?? this.#newTab(options, isTraced);
  }

  /** Takes the tab that was opened while the last one was in use, and opens the next. */
  async #openAhead({ storageState, ...options }: BrowserContextOptions, isTraced: boolean): Promise<Tab> {
    await this.#cleaning;
    const key = JSON.stringify(options);
    const opening = this.#ahead.get(key)?.then((tab) => tab ?? this.#newTab(options, false));
    this.#ahead.delete(key);
    const tab = await (opening ?? this.#newTab(options, false));
    try {
      if (storageState) await tab.context.setStorageState(storageState);
      if (isTraced) await tab.context.tracing.start({ snapshots: true });
    } catch (error) {
      await tab.context.close();
      throw error;
    }
    if (!this.#ahead.has(key)) this.#ahead.set(key, this.#newTab(options, false).catch(swallow));
    return tab;
  }

  closeTabsAhead(): void {
    for (const opening of this.#ahead.values()) opening.then((tab) => tab?.context.close()).catch(swallow);
    this.#ahead.clear();
  }

  async #newTab(options: BrowserContextOptions, isTraced: boolean, mayRehearse = () => false): Promise<Tab> {
    const context = await this.browser.newContext(options);
    await context.addInitScript(await pageScript('probe'));
    const page = await context.newPage();
    if (mayRehearse()) await warmUp(page);
    if (isTraced) await context.tracing.start({ snapshots: true });
    return { context, page };
  }

  /** Between requests: readies a context like the one that the last request used. */
  prepareForNext(): void {
    const options = this.#lastOptions;
    if (!options) return;
    const stale = this.#spare;
    const spare = { key: JSON.stringify(options), tab: this.#newSpare(options, stale?.tab).catch(swallow) };
    this.#spare = spare;
    spare.tab.then((tab) =>
      tab?.page.once('crash', () => {
        if (this.#spare !== spare) return;
        this.#spare = undefined;
        tab.context.close().catch(swallow);
      }),
    );
  }

  async #newSpare(options: BrowserContextOptions, stale?: Promise<Tab | undefined>): Promise<Tab> {
    // Playwright keeps every trace's raw files, secrets included, until the browser ends.
    this.#cleaning = (async () => {
      await sleep(HAND_OVER_MS);
      await (await stale)?.context.close();
      const { folder } = this.scratch;
      await Promise.all((await fs.readdir(folder)).map((name) => removeFolder(path.join(folder, name))));
    })().catch(swallow);
    await this.#cleaning;
    // A request that is already waiting gains nothing from a rehearsal.
    return this.#newTab(options, true, () => this.users === 0);
  }

  async close(): Promise<void> {
    await this.browser.close();
    await this.scratch[Symbol.asyncDispose]();
  }
}
