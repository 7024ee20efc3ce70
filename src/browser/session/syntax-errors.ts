import type { BrowserContext, Frame, Page } from 'playwright-core';
import type { ConsoleEntry } from '../../core/capture.ts';
import { swallow } from '../../host/debug-log.ts';
import { SHORTEST_SILENCE_MS, withinLimit } from '../inspect/ask.ts';
import { untraced } from '../playwright.ts';

/** Where a script stopped parsing. */
export interface SyntaxErrorPlace extends Pick<ConsoleEntry, 'sourceUrl' | 'line' | 'column'> {
  /** For an inline script: that line of the page, by which its template is found. */
  lineText?: string;
}

interface ThrownException {
  id: string;
  message: string;
  url: string;
  line: number;
  column: number;
}

/** A frame of another site has a protocol session of its own, and any other frame has none. */
async function exceptionsIn(context: BrowserContext, target: Page | Frame): Promise<ThrownException[]> {
  const protocol = await context.newCDPSession(target);
  const thrown: ThrownException[] = [];
  protocol.on('Runtime.exceptionThrown', ({ timestamp, exceptionDetails }) => {
    const { url, text, exception, lineNumber, columnNumber, stackTrace } = exceptionDetails;
    if (!url || stackTrace?.callFrames.length) return;
    const message = exception?.description ?? text;
    thrown.push({ id: `${timestamp} ${url}`, message, url, line: lineNumber + 1, column: columnNumber + 1 });
  });
  // The browser tells a new session of every exception that the document has had.
  await protocol.send('Runtime.enable');
  await protocol.detach();
  return thrown;
}

/** Playwright places an error by its stack, and a script that does not parse has none. The browser is asked instead. */
export class SyntaxErrorPlacer {
  /** Two scripts can fail in the same words. */
  readonly #claimed = new Set<string>();
  #turn: Promise<unknown> = Promise.resolve();

  /** `readPage` gives the text of an address that was loaded as a page. */
  constructor(private readonly readPage: (url: string) => Promise<string> | undefined) {}

  place(page: Page, message: string): Promise<SyntaxErrorPlace | undefined> {
    const ask = () => untraced(page, () => this.#find(page, message));
    const place = withinLimit(SHORTEST_SILENCE_MS, this.#turn.then(ask)).catch(swallow);
    this.#turn = place;
    return place;
  }

  async #find(page: Page, message: string): Promise<SyntaxErrorPlace | undefined> {
    for (const target of [page, ...page.frames().slice(1)]) {
      const thrown = await exceptionsIn(page.context(), target).catch(swallow);
      const own = thrown?.find((one) => one.message.includes(message) && !this.#claimed.has(one.id));
      if (!own) continue;
      const { id, url, line, column } = own;
      this.#claimed.add(id);
      const markup = await this.readPage(url)?.catch(swallow);
      return { sourceUrl: url, line, column, lineText: markup?.split('\n')[line - 1] };
    }
    return undefined;
  }
}
