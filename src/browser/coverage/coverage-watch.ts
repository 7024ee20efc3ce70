import type { BrowserContext, Page, Response } from 'playwright-core';
import { isFetched } from '../../core/capture.ts';
import type { PageSnapshot } from '../../core/comparison.ts';
import type { CoverageSink } from '../../core/coverage.ts';
import { swallow } from '../../host/debug-log.ts';
import { askInspector, SHORTEST_SILENCE_MS, withinLimit } from '../inspect/ask.ts';
import { untraced } from '../playwright.ts';
import { type AppAccess, fetchFromApp } from '../session/fetch-from-app.ts';
import { ServedFiles } from './served-files.ts';
import { type SharedCoverage, TabWatch } from './tab-watch.ts';

/** A development server makes a source map when it is asked for it. */
const MAP_MS = 20_000;
const TEXT = /json|html|xml|text\/(?:plain|markdown|csv)/;

/** Tells a coverage sink what a session's tabs load and run. */
export class CoverageWatch {
  readonly #context: BrowserContext;
  readonly #outlet: SharedCoverage;
  readonly #tabs = new Map<Page, TabWatch>();
  readonly #pending = new Set<Promise<unknown>>();

  private constructor(page: Page, coverageSink: CoverageSink, shared: AppAccess) {
    this.#context = page.context();
    const read = async (url: string) => (await fetchFromApp(page, shared, url, MAP_MS)).text;
    const defer = (work: Promise<unknown>) => {
      // What could not be read is never counted as having run.
      const settled: Promise<unknown> = work.catch(swallow).then(() => this.#pending.delete(settled));
      this.#pending.add(settled);
    };
    this.#outlet = {
      coverageSink,
      files: new ServedFiles(coverageSink, shared.baseUrl, read),
      tabs: new Set(),
      defer,
    };
  }

  static async start(page: Page, coverageSink: CoverageSink, shared: AppAccess): Promise<CoverageWatch> {
    const watch = new CoverageWatch(page, coverageSink, shared);
    const { scripts, styles, pages, attributes } = coverageSink.wants;
    const { defer } = watch.#outlet;
    const context = page.context();
    if (pages) context.on('response', (response) => defer(watch.#noteFile(response)));
    context.on('serviceworker', () => coverageSink.blind('It may run in a service worker, which is not watched.'));
    if (!scripts && !styles && attributes.length === 0) return watch;
    context.on('page', (opened) => defer(watch.#join(opened, true)));
    await watch.#join(page, false);
    return watch;
  }

  /** Where the edited style rules apply on a page, so that a difference can be laid to one. */
  async styledIn(page: Page): Promise<PageSnapshot['styled']> {
    const { rules } = this.#outlet.coverageSink.wants;
    return rules.length > 0 ? askInspector(page.mainFrame(), 'styled', { options: rules }).catch(swallow) : undefined;
  }

  async #join(page: Page, late: boolean): Promise<void> {
    const { coverageSink, tabs } = this.#outlet;
    page.on('worker', () => coverageSink.blind('It may run in a worker, which is not watched.'));
    await untraced(page, async () => {
      const tab = new TabWatch(await this.#context.newCDPSession(page), this.#outlet);
      const isolateOf = (one: TabWatch) => withinLimit(SHORTEST_SILENCE_MS, one.isolate()).catch(swallow);
      const [own, ...others] = late ? await Promise.all([tab, ...this.#tabs.values()].map(isolateOf)) : [];
      tabs.add(tab);
      this.#tabs.set(page, tab);
      page.on('close', () => this.#tabs.delete(page));
      await tab.start({ late, sharesProcess: own !== undefined && others.includes(own) });
    });
  }

  async #noteFile(response: Response): Promise<void> {
    const { coverageSink, files } = this.#outlet;
    const url = response.url();
    const [type, status] = [response.request().resourceType(), response.status()];
    const isAnswer = isFetched({ resourceType: type }) && TEXT.test(response.headers()['content-type'] ?? '');
    const isFile = type === 'document' || isAnswer || /\.(?:json|html?)(?:$|\?)/.test(url);
    // The page of a server's error may quote code that never got to answer.
    if (!isFile || !files.isOwn(url) || (status >= 300 && status < 400) || status >= 500) return;
    const text = await withinLimit(SHORTEST_SILENCE_MS, response.text());
    coverageSink.fetched({ url, text });
    // A frame is in the pictures, and its text is in no reading.
    if (response.request().isNavigationRequest() && response.frame().parentFrame()) coverageSink.shown(text);
  }

  /** Tells of text that was on a screen and in no step's reading. */
  shown(text: string): void {
    this.#outlet.coverageSink.shown(text);
  }

  /** To picture a whole page the browser shrinks it for a moment, and the rules that match then were never seen. */
  async aside<Value>(page: Page, picture: () => Promise<Value>): Promise<Value> {
    const rules = this.#tabs.get(page)?.rules;
    if (!rules) return picture();
    await this.#askQuietly(page, () => rules.take());
    return picture().finally(() => this.#askQuietly(page, () => rules.forget()));
  }

  #askQuietly(page: Page, ask: () => Promise<void>): Promise<void> {
    return withinLimit(SHORTEST_SILENCE_MS, untraced(page, ask)).catch(() => this.#outlet.coverageSink.lost?.());
  }

  /** Resolves once the sink knows all that has run so far. A frozen tab is passed over. */
  async collect(): Promise<void> {
    const settle = () => withinLimit(MAP_MS + SHORTEST_SILENCE_MS, Promise.all(this.#pending)).catch(swallow);
    await settle();
    await Promise.all([...this.#tabs].map(([page, tab]) => this.#askQuietly(page, () => tab.take())));
    await settle();
  }
}
