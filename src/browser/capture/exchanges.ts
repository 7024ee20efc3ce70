import fs from 'node:fs/promises';
import type { Download, Request, Response } from 'playwright-core';
import type { Exchanges } from '../../core/comparison.ts';
import { withoutNumbers, withoutRandomIds } from '../../core/random-ids.ts';
import { clip } from '../../core/text.ts';
import { isGraphqlQuery } from '../../core/writes.ts';
import { swallow } from '../../host/debug-log.ts';
import { readText } from '../../host/files.ts';
import type { FlowContext } from '../flow/flow-context.ts';
import { SHORTEST_SILENCE_MS, withinLimit } from '../inspect/ask.ts';
import { untraced } from '../playwright.ts';
import { isSecretValue, jsonValues, lineValues, operationOf, type PlacedValue, sentValues } from './bodies.ts';

const MOST = { requests: 60, bytes: 1_000_000, values: 2000 };
/** Sockets that poll, development servers and statistics go at times of their own. */
const RESTLESS =
  /\/(?:socket\.io|sockjs|__next|_next\/(?:static|webpack)|__vite|__webpack|_vercel|cdn-cgi)|hot-update|\.map$/;
/** A whole part of a path that no person has spelled, such as a nanoid or a build's id. */
const OPAQUE_PART = /(?<=\/)(?=[\w-]*\d)(?:(?=[\w-]*[a-z])(?=[\w-]*[A-Z])[\w-]{16,}|[\da-f]{12,})(?=[/?]|$)/g;
const WORDS = /[g-z][a-z]{3}.*[A-Z_-][a-z]{3}/;
const TIME_OR_CHANCE = /\d{10,}|\b0\.\d{6,}/g;
/** React's own, for a server action. Its id is another in each build. */
const OF_THE_BUILD = /\$ACTION_/;
const TRACE = /stack|trace|^(?:file|line)$/i;
const TEXT_FILE = /\.(?:[ct]sv|txt|md|xml|ics|vcf)$/i;

/** Notes what one flow's pages send to the app, the JSON that it answers with, and what they download. */
export class ExchangeWatch implements Disposable {
  readonly #exchanges: Exchanges = { answers: {}, writes: {} };
  readonly #reading: Promise<unknown>[] = [];
  readonly #answered = new Set<string>();
  #downloads = 0;

  /** `clean` takes secrets, and what tells the sides apart, out of a text. */
  constructor(
    private readonly ctx: FlowContext,
    private readonly clean: (text: string) => string,
  ) {
    ctx.session.context.on('request', this.#onRequest).on('response', this.#onResponse);
    ctx.session.context.on('download', this.#onDownload);
  }

  /** Undefined for a request that is not the app's own. */
  #keyOf(request: Request): string | undefined {
    const { hostname, pathname, search } = new URL(request.url());
    const isOwn = [new URL(this.ctx.shared.baseUrl).hostname, 'localhost', '127.0.0.1'].includes(hostname);
    if (!isOwn || RESTLESS.test(pathname) || !/^(?:fetch|xhr|document)$/.test(request.resourceType())) return undefined;
    const address = withoutRandomIds(this.clean(pathname + search))
      .replace(TIME_OR_CHANCE, ':n')
      .replace(OPAQUE_PART, (part) => (WORDS.test(part) ? part : ':id'));
    const operation = operationOf(request.postData()?.slice(0, MOST.bytes) ?? '');
    return [request.method(), clip(address, 200), operation && clip(this.clean(operation), 80)]
      .filter(Boolean)
      .join(' ');
  }

  #readable(placed: Iterable<PlacedValue>): Record<string, string> {
    const values = new Map<string, string>();
    for (const [path, value] of placed) {
      if (values.size === MOST.values) break;
      if (value === undefined) continue;
      const text = isSecretValue([path, value]) ? 'a secret' : clip(this.clean(JSON.stringify(value)), 2000);
      values.set(this.clean(path), text);
    }
    return Object.fromEntries(values);
  }

  readonly #onRequest = (request: Request): void => {
    const isRead = /^(?:GET|HEAD|OPTIONS)$/.test(request.method()) || isGraphqlQuery(request.postData() ?? '');
    const key = isRead || request.redirectedFrom() ? undefined : this.#keyOf(request)?.replace(/\?\S*/, '');
    const { writes } = this.#exchanges;
    if (!key || (!writes[key] && Object.keys(writes).length === MOST.requests)) return;
    const inQuery = [...new URL(request.url()).searchParams].map(
      ([name, value]): PlacedValue => [name.replace(TIME_OR_CHANCE, ':n'), value],
    );
    const inBody = sentValues(request.postData()?.slice(0, MOST.bytes) ?? '', request.headers()['content-type'] ?? '');
    const sent = [...inQuery, ...inBody].filter(([path]) => !OF_THE_BUILD.test(path));
    const named = sent.map(([path]) => clip(withoutRandomIds(this.clean(path.replace(/\[\d+\]/g, '[]'))), 80));
    const { count = 0, fields = [], values } = writes[key] ?? {};
    writes[key] = {
      count: count + 1,
      fields: [...new Set([...fields, ...named])].slice(0, MOST.values),
      // What a plain form sends is compared with its screen.
      values: values ?? (request.isNavigationRequest() ? undefined : this.#readable(sent)),
    };
  };

  readonly #onResponse = (response: Response): void => {
    const [request, status, headers] = [response.request(), response.status(), response.headers()];
    // A page of JSON is on the screen. A failure is a problem of its own, so a refusal is only compared with its like.
    const isRefusal = status >= 400 && status < 500;
    const asked = request.isNavigationRequest() || (status >= 300 && !isRefusal) ? undefined : this.#keyOf(request);
    const key = asked && isRefusal ? `${asked} (${status})` : asked;
    if (!key || (!this.#answered.has(key) && this.#answered.size === MOST.requests)) return;
    const slot = this.#answered.has(key) ? `${key} (again)` : key;
    this.#answered.add(key);
    const isJson = /json/.test(headers['content-type'] ?? '') && !(Number(headers['content-length']) > MOST.bytes);
    const body = isJson ? untraced(this.ctx.page, () => response.text()) : Promise.resolve('');
    const keep = (text: string) => {
      const values = this.#readable(jsonValues(text.length > MOST.bytes ? '' : text));
      // An error's trace names lines, which any edit moves.
      for (const path of isRefusal ? Object.keys(values) : []) if (TRACE.test(path)) delete values[path];
      this.#exchanges.answers[slot] = { 'its status': String(status), ...values };
    };
    this.#reading.push(body.then(keep).catch(swallow));
  };

  readonly #onDownload = (download: Download): void => {
    if (++this.#downloads <= MOST.requests)
      this.#reading.push(this.#keepDownload(download, `in download ${this.#downloads}`).catch(swallow));
  };

  async #keepDownload(download: Download, slot: string): Promise<void> {
    const [name, file] = [download.suggestedFilename(), await download.path()];
    const isJson = /\.json$/i.test(name);
    const isRead = (isJson || TEXT_FILE.test(name)) && (await fs.stat(file)).size <= MOST.bytes;
    const text = (isRead && (await readText(file))) || '';
    // Many a name has the day in it.
    const named: PlacedValue = ['its name', withoutNumbers(name)];
    this.#exchanges.answers[slot] = this.#readable([
      named,
      ...(isJson ? jsonValues(text) : lineValues(name, text, MOST.values)),
    ]);
  }

  /** A stream's answer never ends, and is left out. */
  async read(): Promise<Exchanges> {
    await withinLimit(SHORTEST_SILENCE_MS, Promise.all(this.#reading)).catch(swallow);
    return this.#exchanges;
  }

  [Symbol.dispose](): void {
    this.ctx.session.context.off('request', this.#onRequest).off('response', this.#onResponse);
    this.ctx.session.context.off('download', this.#onDownload);
  }
}
