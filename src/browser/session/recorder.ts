import type { BrowserContext, ConsoleMessage, Download, Frame, Request, Response, WebError } from 'playwright-core';
import { type ConsoleEntry, isFetched, type RequestEntry, requestFailed } from '../../core/capture.ts';
import { LIMITS } from '../../core/limits.ts';
import type { Secrets } from '../../core/secrets.ts';
import { clip } from '../../core/text.ts';
import type { DownloadEntry, FlowLog } from './flow-log.ts';
import { refusesInlineScript, scriptRefusal } from './refused-scripts.ts';
import { SyntaxErrorPlacer } from './syntax-errors.ts';

const MOST_REFUSALS = 20;
const MOST_SYNTAX_ERRORS = 10;
/** Our own probe and trace make the browser say this in a frame that forbids scripts, in the same words as for the app's. */
const SANDBOX_NOTICE = /^Blocked script execution in '.*' because the document's frame is sandboxed/;
/** The proxy that leads to a side's ports is no business of the app's. */
const asRefusal = (text: string): string => text.replace('ERR_SOCKS_CONNECTION_FAILED', 'ERR_CONNECTION_REFUSED');
/** How the browser shows an exception that is given to the console. */
const EXCEPTION = /^(?!Warning)[\w$]+(?::.*?)?\n +at [^\n]*:\d+:\d+/s;
const withoutHash = (url: string): string => url.split('#')[0] ?? url;

export function frameOf(request: Request): Frame | undefined {
  try {
    return request.frame();
  } catch {
    // A service worker's request, or a pop-up's first, has no frame.
    return undefined;
  }
}

function consoleType(message: ConsoleMessage): string {
  if (message.args().length === 0 && SANDBOX_NOTICE.test(message.text())) return 'debug';
  return message.type() === 'assert' ? 'error' : message.type();
}

/** Fills in `%s` and drops `%c` styling, as the browser's console does. */
function consoleText(message: ConsoleMessage): string {
  const text = message.text();
  if (!/%[sdifoOc]/.test(text)) return text;
  const [format = '', ...rest] = message.args().map(String);
  if (rest.length === 0) return text;
  const filled = format.replace(/%[sdifoOc]/g, (mark) => {
    const value = rest.shift();
    return mark === '%c' ? '' : (value ?? mark);
  });
  return [filled, ...rest].join(' ');
}

/** Writes a context's events into the current flow's log, and knows which requests are open. */
export class Recorder {
  log: FlowLog;
  readonly open = new Map<Request, RequestEntry>();
  /** Grows with every network event. */
  pulse = 0;
  lastAnswerAt = 0;
  /** When each status came. A page can act on it before the request has ended. */
  readonly answeredAt = new WeakMap<RequestEntry, number>();
  lastScriptAt = 0;
  /** When a `Refresh` header sends the page on. */
  refreshAt = 0;
  /** While set, the page still belongs to the flow before; the log starts again when a navigation replaces it. */
  awaitingFirstPage = false;
  readonly #navigations = new Map<Frame, Request>();
  readonly #entries = new WeakMap<Request, RequestEntry>();
  /** The flow that last asked for each address, until that has succeeded. */
  readonly #askers = new Map<string, FlowLog>();
  /** Why each script was refused whose request has yet to be told of. */
  readonly #forbidden = new Map<string, string>();
  readonly #secrets: Secrets;
  /** The answer that each frame shows. */
  readonly #documents = new Map<Frame, Response>();
  readonly #placer = new SyntaxErrorPlacer((url) =>
    [...this.#documents.values()].find((one) => one.url() === withoutHash(url))?.text(),
  );

  constructor(context: BrowserContext, log: FlowLog, secrets: Secrets) {
    this.log = log;
    this.#secrets = secrets;
    context.on('console', (message) => this.#onConsole(message));
    context.on('weberror', (error) => this.#onUncaught(error));
    context.on('request', (request) => this.#onRequest(request));
    context.on('response', (response) => this.#onResponse(response));
    context.on('requestfinished', (request) => this.#end(request, 'finished'));
    context.on('requestfailed', (request) => this.#onFailed(request));
    context.on('download', (download) => this.#onDownload(download));
    context.on('framenavigated', (frame) => this.#onNavigated(frame));
    context.on('framedetached', (frame) => this.#abandon((owner) => owner === frame));
    context.on('framedetached', (frame) => this.#documents.delete(frame));
    context.on('pageclose', (page) => this.#abandon((owner) => owner.page() === page));
  }

  #bounded(text: string): string {
    return text.length > LIMITS.logText.value ? clip(this.#secrets.redact(text), LIMITS.logText.value) : text;
  }

  #onConsole(message: ConsoleMessage): void {
    const { url, lineNumber, columnNumber } = message.location();
    // Only some browsers ask for the icon, and the app never did.
    if (url.endsWith('/favicon.ico')) return;
    // The browser's line about a failed request belongs to the flow that sent it, which may be over.
    const log = (message.args().length === 0 && this.#askers.get(url)) || this.log;
    const values = message.args();
    const stack = message.type() === 'error' && values.map(String).find((one) => EXCEPTION.test(one));
    log.addConsole({
      ...(stack && { exception: this.#bounded(stack.split('\n')[0] ?? ''), stack: this.#bounded(stack) }),
      type: consoleType(message),
      text: this.#bounded(asRefusal(consoleText(message))),
      at: Date.now(),
      sourceUrl: url || undefined,
      ...(values.length > 0 && { line: lineNumber + 1, column: columnNumber + 1 }),
      ...(values.length === 0 && message.type() === 'error' && this.#noteRefusal(message)),
    });
  }

  /** A script that the browser will not run is a failed request, even one that was answered well. */
  #noteRefusal(message: ConsoleMessage): Partial<ConsoleEntry> | undefined {
    const [text, { url, lineNumber }] = [message.text(), message.location()];
    if (refusesInlineScript(text)) return { refusedScript: 'inline', line: lineNumber + 1 };
    const refusal = scriptRefusal(text, url);
    if (!refusal) return undefined;
    const address = this.#bounded(withoutHash(refusal.url));
    const request = this.log.requests.findLast((one) => one.url === address);
    if (request) request.refusal = this.#bounded(refusal.reason);
    // A policy forbids a script before it is asked for.
    else this.#forbidden.set(address, refusal.reason);
    return { refusedScript: address };
  }

  #onUncaught(webError: WebError): void {
    const { name, message, stack } = webError.error();
    const { url, line, column } = webError.location();
    const entry: ConsoleEntry = {
      type: 'error',
      text: this.#bounded(`Uncaught ${name ? `${name.replace(/^Uncaught /, '')}: ` : ''}${message}`),
      at: Date.now(),
      uncaught: true,
      stack: stack ? this.#bounded(stack) : undefined,
      // An error from a built-in, such as JSON.parse, is placed in "<anonymous>".
      ...(URL.canParse(url) && { sourceUrl: url, line: line + 1, column: column + 1 }),
    };
    const [{ log }, page] = [this, webError.page()];
    log.addConsole(entry);
    if (!page || entry.sourceUrl || !name.endsWith('SyntaxError') || log.syntaxErrors.size >= MOST_SYNTAX_ERRORS)
      return;
    const placing = this.#placer.place(page, message).then((place) => {
      if (place) Object.assign(entry, { sourceUrl: place.sourceUrl, line: place.line, column: place.column });
      return place;
    });
    log.syntaxErrors.set(entry, placing);
  }

  #onRequest(request: Request): void {
    const entry: RequestEntry = {
      url: this.#bounded(request.url()),
      method: request.method(),
      resourceType: request.resourceType(),
      status: 0,
      at: Date.now(),
      durationMs: 0,
      outcome: 'pending',
    };
    entry.refusal = this.#forbidden.get(entry.url);
    this.#forbidden.delete(entry.url);
    this.pulse++;
    this.open.set(request, entry);
    this.log.addRequest(entry);
    this.#entries.set(request, entry);
    this.#askers.set(entry.url, this.log);
    const earlier = request.redirectedFrom();
    const redirect = earlier && this.#entries.get(earlier);
    if (redirect) this.log.redirects.set(redirect, entry);
    const frame = request.isNavigationRequest() && frameOf(request);
    if (frame) this.#navigations.set(frame, request);
  }

  #onResponse(response: Response): void {
    const entry = this.open.get(response.request());
    if (!entry) return;
    const headers = response.headers();
    this.pulse++;
    entry.status = response.status();
    entry.contentType = headers['content-type'];
    if (entry.status === 401 && /^basic\b/i.test(headers['www-authenticate'] ?? '')) entry.asksBasicAuth = true;
    entry.durationMs = Date.now() - entry.at;
    this.answeredAt.set(entry, Date.now());
    if (isFetched(entry)) this.lastAnswerAt = Date.now();
    if (entry.status >= 400 && this.log.refusals.size < MOST_REFUSALS) this.log.refusals.set(entry, response);
    const frame = entry.resourceType === 'document' && frameOf(response.request());
    if (frame) this.#documents.set(frame, response);
    if (headers.refresh && entry.resourceType === 'document') {
      this.refreshAt = Date.now() + Number.parseFloat(headers.refresh) * 1000;
    }
  }

  #onFailed(request: Request): void {
    const error = asRefusal(request.failure()?.errorText ?? '') || undefined;
    const entry = this.open.get(request);
    if (entry && error === 'net::ERR_INVALID_AUTH_CREDENTIALS') entry.asksBasicAuth = true;
    if (error !== 'net::ERR_ABORTED') this.#end(request, 'dropped', error);
    // Chromium also reports an answer that has no body, or became a download, as aborted.
    else this.#end(request, entry?.status ? 'finished' : 'cancelled');
  }

  #end(request: Request, outcome: RequestEntry['outcome'], error?: string): void {
    const entry = this.open.get(request);
    if (!entry) return;
    this.pulse++;
    this.open.delete(request);
    Object.assign(entry, { outcome, error, durationMs: Date.now() - entry.at });
    if (!requestFailed(entry)) this.#askers.delete(entry.url);
    if (entry.resourceType === 'script') this.lastScriptAt = Date.now();
  }

  #onNavigated(frame: Frame): void {
    this.pulse++;
    const navigation = this.#navigations.get(frame);
    if (!navigation || withoutHash(navigation.url()) !== withoutHash(frame.url())) return;
    this.#navigations.delete(frame);
    // The browser says nothing more about the requests of a document that is gone.
    this.#abandon((owner, request) => owner === frame && request !== navigation);
    if (this.awaitingFirstPage && !frame.parentFrame()) {
      this.awaitingFirstPage = false;
      this.log.restartAt(this.log.requests.filter(({ resourceType }) => resourceType === 'document'));
    }
  }

  #abandon(isGone: (owner: Frame, request: Request) => boolean): void {
    for (const [request, { status }] of this.open) {
      const owner = frameOf(request);
      if (owner && isGone(owner, request)) this.#end(request, status ? 'finished' : 'cancelled');
    }
  }

  #onDownload(download: Download): void {
    const entry: DownloadEntry = { download };
    this.pulse++;
    this.log.downloads.push(entry);
    download.path().then(
      (file) => Object.assign(entry, { file }),
      (error) => Object.assign(entry, { error: error.message }),
    );
  }
}
