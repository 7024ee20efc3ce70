import { addAbortListener } from 'node:events';
import type { BrowserContext, BrowserContextOptions, CDPSession, Dialog, Page } from 'playwright-core';
import type { Viewport } from '../../core/config.ts';
import type { WriteGuard } from '../../core/control.ts';
import type { CoverageSink } from '../../core/coverage.ts';
import type { Login } from '../../core/login.ts';
import type { Secrets } from '../../core/secrets.ts';
import { swallow } from '../../host/debug-log.ts';
import { CoverageWatch } from '../coverage/coverage-watch.ts';
import { askInspector } from '../inspect/ask.ts';
import type { BrowserLease } from '../launch/pool.ts';
import { untraced } from '../playwright.ts';
import { restrain } from '../reach/restrain.ts';
import type { AppAccess } from './fetch-from-app.ts';
import { FlowLog } from './flow-log.ts';
import { Recorder } from './recorder.ts';
import { addHeaders } from './routes.ts';

export interface SessionOptions extends AppAccess {
  viewport: Viewport;
  secrets: Secrets;
  login?: Login;
  /** A service worker would answer requests before a mock or an extra header could. */
  blockServiceWorkers: boolean;
  /** With it, the session tells what code it runs. */
  coverageSink?: CoverageSink;
  restraint?: WriteGuard;
  /** Nobody will look into it, so it leaves no trace and no picture of its end. */
  skipsTrace?: boolean;
}

function contextOptions({ baseUrl, viewport, settings, login, blockServiceWorkers }: SessionOptions) {
  const { width, height, mobile } = viewport;
  return {
    viewport: { width, height },
    isMobile: mobile,
    hasTouch: mobile,
    locale: settings.locale ?? 'en-US',
    timezoneId: settings.timezone,
    colorScheme: settings.colorScheme,
    ignoreHTTPSErrors: settings.ignoreHTTPSErrors,
    proxy: settings.route?.proxy,
    httpCredentials: settings.basicAuth && { ...settings.basicAuth, origin: new URL(baseUrl).origin },
    serviceWorkers: blockServiceWorkers ? 'block' : undefined,
    storageState: login?.storage as BrowserContextOptions['storageState'],
  } satisfies BrowserContextOptions;
}

/** One browser context and its tabs: the cookies, storage and page that flows hand on to each other. */
export class BrowserSession {
  readonly context: BrowserContext;
  readonly recorder: Recorder;
  dialogAnswer: { accept: boolean; text?: string } = { accept: false };
  coverage?: CoverageWatch;
  readonly isRestrained: boolean;
  readonly openedAt = Date.now();
  readonly #ending = new AbortController();
  /** The tabs that the flows have been in; the last one that is open is current. */
  #visited: Page[];
  readonly #protocols = new WeakMap<Page, Promise<CDPSession>>();

  private constructor(context: BrowserContext, page: Page, { settings, secrets, restraint }: SessionOptions) {
    this.isRestrained = restraint !== undefined;
    this.context = context;
    this.#visited = [page];
    this.recorder = new Recorder(context, new FlowLog(settings), secrets);
    this.#watch(page);
    context.on('page', (opened) => this.#watch(opened));
    context.on('close', () => this.#ending.abort());
    context.on('dialog', (dialog) => this.#answer(dialog));
  }

  static async open(lease: BrowserLease, options: SessionOptions): Promise<BrowserSession> {
    const { context, page } = await lease.open(contextOptions(options), {
      isTraced: !options.skipsTrace,
      isOneOfMany: options.restraint !== undefined,
    });
    try {
      const entries = options.login?.session;
      if (entries) await untraced(page, () => restoreSessionStorage(page, entries));
      const session = new BrowserSession(context, page, options);
      if (options.settings.headers)
        await addHeaders(context, new URL(options.baseUrl).origin, options.settings.headers);
      if (options.restraint) await restrain(session, options.baseUrl, options.restraint);
      if (options.coverageSink) session.coverage = await CoverageWatch.start(page, options.coverageSink, options);
      return session;
    } catch (error) {
      await context.close();
      throw error;
    }
  }

  get page(): Page {
    return this.#visited.findLast((page) => !page.isClosed()) ?? this.context.pages()[0] ?? (this.#visited[0] as Page);
  }

  /** Whether the context has closed, or one of its tabs has crashed. */
  get hasEnded(): boolean {
    return this.#ending.signal.aborted;
  }

  /** The DevTools protocol of the current tab. */
  protocol(): Promise<CDPSession> {
    const { page } = this;
    const session = this.#protocols.get(page) ?? untraced(page, () => this.context.newCDPSession(page));
    this.#protocols.set(page, session);
    return session;
  }

  /** Playwright can leave a call unanswered when the browser ends in the middle of it. */
  whileOpen<Value>(work: Promise<Value>): Promise<Value> {
    return new Promise((resolve, reject) => {
      const listening = addAbortListener(this.#ending.signal, () => reject(new Error('The browser is gone.')));
      work.then(resolve, reject).finally(() => listening[Symbol.dispose]());
    });
  }

  switchTo(page: Page): void {
    this.#visited = [...this.#visited.filter((one) => one !== page), page];
  }

  /** Gives the next flow a working tab in place of frozen ones, with the same cookies and local storage. */
  async replaceTabs(): Promise<void> {
    await Promise.all(this.context.pages().map((page) => page.close()));
    this.#visited = [await this.context.newPage()];
  }

  async login(): Promise<Login> {
    const storage = await this.context.storageState({ indexedDB: true });
    const session = /^https?:/.test(this.page.url())
      ? await askInspector(this.page.mainFrame(), 'sessionStorage')
      : undefined;
    return { storage, session: Object.keys(session?.entries ?? {}).length ? session : undefined };
  }

  #watch(page: Page): void {
    page.on('crash', () => this.#ending.abort());
  }

  #answer(dialog: Dialog): void {
    const type = dialog.type();
    const accepted = this.dialogAnswer.accept || type === 'beforeunload';
    this.recorder.log.dialogs.push({ type, message: dialog.message(), accepted, at: Date.now() });
    // The dialog goes with its page, which may close first.
    (accepted ? dialog.accept(this.dialogAnswer.text ?? dialog.defaultValue()) : dialog.dismiss()).catch(swallow);
  }
}

/** Session storage belongs to a tab, so the tab visits an empty stand-in page of the origin to write it. */
async function restoreSessionStorage(page: Page, { origin, entries }: NonNullable<Login['session']>): Promise<void> {
  await page.route('**/*', (route) => route.fulfill({ contentType: 'text/html', body: '' }));
  await page.goto(origin);
  await page.evaluate((pairs) => {
    for (const [key, value] of pairs) sessionStorage.setItem(key, value);
  }, Object.entries(entries));
  await page.goto('about:blank');
  await page.unrouteAll();
}
