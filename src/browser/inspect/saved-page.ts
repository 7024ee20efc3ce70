import type { Frame } from 'playwright-core';
import type { Viewport } from '../../core/config.ts';
import type { BrowserLease } from '../launch/pool.ts';
import { askInspector, type InspectorAnswer } from './ask.ts';
import { refuseInvalidSelector, selectorFault } from './locate.ts';

const ADDRESS = 'http://saved-page.invalid/';
const ANSWER_MS = 30_000;

/** A stored page, opened with no scripts and no network, to be asked about. */
export class SavedPage implements AsyncDisposable {
  private constructor(private readonly frame: Frame) {}

  static async open(lease: BrowserLease, html: string, { width, height }: Omit<Viewport, 'name'>): Promise<SavedPage> {
    const { context, page } = await lease.open({ javaScriptEnabled: false, viewport: { width, height } });
    await context.route('**/*', (route) =>
      route.request().url() === ADDRESS
        ? route.fulfill({ contentType: 'text/html; charset=utf-8', body: html })
        : route.abort(),
    );
    await page.goto(ADDRESS, { waitUntil: 'domcontentloaded' });
    return new SavedPage(page.mainFrame());
  }

  /** Why a selector is invalid; undefined if it is not. */
  faultOf(selector: string): Promise<string | undefined> {
    return selectorFault(this.frame, selector);
  }

  async find(query: { selector: string } | { text: string }, most: number): Promise<InspectorAnswer<'describe'>> {
    const frame = this.frame;
    if ('selector' in query) await refuseInvalidSelector(frame, query.selector);
    const about = 'selector' in query ? frame.locator(query.selector) : frame.getByText(query.text);
    return askInspector(frame, 'describe', { about, options: { most }, timeoutMs: ANSWER_MS });
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.frame.page().context().close();
  }
}
