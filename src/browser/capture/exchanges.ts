import type { Request, Response } from 'playwright-core';
import type { Exchanges } from '../../core/comparison.ts';
import { withoutRandomIds } from '../../core/random-ids.ts';
import { isSecretName } from '../../core/secrets.ts';
import { clip } from '../../core/text.ts';
import { isGraphqlQuery } from '../../core/writes.ts';
import { swallow } from '../../host/debug-log.ts';
import type { FlowContext } from '../flow/flow-context.ts';
import { SHORTEST_SILENCE_MS, withinLimit } from '../inspect/ask.ts';
import { untraced } from '../playwright.ts';

const MOST = { requests: 60, bytes: 1_000_000, values: 2000, depth: 12 };
/** Sockets that poll, development servers and statistics go at times of their own. */
const RESTLESS =
  /\/(?:socket\.io|sockjs|__next|_next\/(?:static|webpack)|__vite|__webpack|_vercel|cdn-cgi)|hot-update|\.map$/;

/** The values in JSON, each with its path. A list has its length too. */
function* valuesIn(value: unknown, path = '', depth = 0): Generator<[path: string, value: unknown]> {
  if (typeof value !== 'object' || value === null) return yield [path || 'the top', value];
  if (depth === MOST.depth) return;
  const dotted = (key: string) => (path ? `${path}.${key}` : key);
  if (Array.isArray(value)) yield [dotted('length'), value.length];
  for (const [key, inner] of Object.entries(value))
    yield* valuesIn(inner, Array.isArray(value) ? `${path}[${key}]` : dotted(withoutRandomIds(key)), depth + 1);
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function fieldsOf(request: Request): string[] {
  const [body, type = ''] = [request.postData()?.slice(0, MOST.bytes) ?? '', request.headers()['content-type']];
  if (type.includes('multipart')) return [...body.matchAll(/form-data; name="([^"]*)"/g)].map(([, name = '']) => name);
  if (type.includes('urlencoded')) return [...new URLSearchParams(body).keys()];
  const json = parsed(body);
  return typeof json === 'object' ? [...valuesIn(json)].map(([path]) => path.replace(/\[\d+\]/g, '[]')) : [];
}

/** Notes what one flow's pages send to the app, and the JSON that it answers with. */
export class ExchangeWatch implements Disposable {
  readonly #exchanges: Exchanges = { answers: {}, writes: {} };
  readonly #reading: Promise<unknown>[] = [];
  readonly #answered = new Set<string>();

  /** `clean` takes secrets, and what tells the sides apart, out of a text. */
  constructor(
    private readonly ctx: FlowContext,
    private readonly clean: (text: string) => string,
  ) {
    ctx.session.context.on('request', this.#onRequest).on('response', this.#onResponse);
  }

  /** Undefined for a request that is not the app's own. */
  #keyOf(request: Request): string | undefined {
    const { hostname, pathname, search } = new URL(request.url());
    const isOwn = [new URL(this.ctx.shared.baseUrl).hostname, 'localhost', '127.0.0.1'].includes(hostname);
    if (!isOwn || RESTLESS.test(pathname) || !/^(?:fetch|xhr|document)$/.test(request.resourceType())) return undefined;
    const [, operation] =
      /^\W*(?:operationName\W+|query\W+(?:query|mutation) )(\w+)/.exec(request.postData() ?? '') ?? [];
    const address = withoutRandomIds(this.clean(pathname + search)).replace(/\d{10,}|\b0\.\d{6,}/g, ':n');
    return [request.method(), clip(address, 200), operation].filter(Boolean).join(' ');
  }

  readonly #onRequest = (request: Request): void => {
    const isRead = /^(?:GET|HEAD|OPTIONS)$/.test(request.method()) || isGraphqlQuery(request.postData() ?? '');
    const key = isRead || request.redirectedFrom() ? undefined : this.#keyOf(request)?.replace(/\?\S*/, '');
    const { writes } = this.#exchanges;
    if (!key || (!writes[key] && Object.keys(writes).length === MOST.requests)) return;
    const { count = 0, fields = [] } = writes[key] ?? {};
    const named = fieldsOf(request).map((field) => clip(withoutRandomIds(this.clean(field)), 80));
    writes[key] = { count: count + 1, fields: [...new Set([...fields, ...named])].slice(0, MOST.values) };
  };

  readonly #onResponse = (response: Response): void => {
    const [request, status, headers] = [response.request(), response.status(), response.headers()];
    // A page of JSON is on the screen, and a failure is a problem of its own.
    const key = request.isNavigationRequest() || status >= 300 ? undefined : this.#keyOf(request);
    if (!key || (!this.#answered.has(key) && this.#answered.size === MOST.requests)) return;
    const slot = this.#answered.has(key) ? `${key} (again)` : key;
    this.#answered.add(key);
    const isJson = /json/.test(headers['content-type'] ?? '') && !(Number(headers['content-length']) > MOST.bytes);
    const body = isJson ? untraced(this.ctx.page, () => response.text()) : Promise.resolve('');
    this.#reading.push(body.then((text) => this.#keep(slot, status, text)).catch(swallow));
  };

  #keep(slot: string, status: number, text: string): void {
    const values = new Map([['its status', String(status)]]);
    const json = text.length > MOST.bytes ? undefined : parsed(text);
    for (const [path, value] of json === undefined ? [] : valuesIn(json)) {
      if (values.size === MOST.values) break;
      const isSecret =
        typeof value === 'string' &&
        value !== '' &&
        path
          .replace(/\[\d+\]/g, '')
          .split('.')
          .slice(-2)
          .some(isSecretName);
      values.set(this.clean(path), isSecret ? 'a secret' : clip(this.clean(JSON.stringify(value)), 2000));
    }
    this.#exchanges.answers[slot] = Object.fromEntries(values);
  }

  /** A stream's answer never ends, and is left out. */
  async read(): Promise<Exchanges> {
    await withinLimit(SHORTEST_SILENCE_MS, Promise.all(this.#reading)).catch(swallow);
    return this.#exchanges;
  }

  [Symbol.dispose](): void {
    this.ctx.session.context.off('request', this.#onRequest).off('response', this.#onResponse);
  }
}
