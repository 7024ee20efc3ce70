import fs from 'node:fs/promises';
import path from 'node:path';
import type { Request } from 'playwright-core';
import type { PageControls } from '../../core/control.ts';
import { isLoopback } from '../../core/loopback.ts';
import { answerFile, type HttpAnswer, isTextAnswer, type RecordedRequest, type Traffic } from '../../core/traffic.ts';
import { logDecision } from '../../host/debug-log.ts';
import { hashContent } from '../../host/hash.ts';
import { IdleFunctions } from '../coverage/idle-functions.ts';
import type { FlowContext, FlowEnvironment } from '../flow/flow-context.ts';
import { SHORTEST_SILENCE_MS, withinLimit } from '../inspect/ask.ts';
import { untraced } from '../playwright.ts';
import { pageControls } from '../reach/page-controls.ts';
import type { BrowserSession } from '../session/session.ts';
import { pause } from '../waiting/wait.ts';

const MOST = { requests: 500, bytes: 10_000_000 };
const TOO_LARGE = 'it moves too much data';
/** What another site serves of these is no matter of the change's. */
const STATIC = /^(?:script|stylesheet|font|image)$/;

/** Records what a chain of flows asks of the app, as long as asking it again without a browser would be the same. */
export class TrafficWatch {
  readonly idle = new IdleFunctions();
  readonly #requests: Promise<RecordedRequest | undefined>[] = [];
  readonly #pages: Record<string, PageControls> = {};
  readonly #foreign: string[] = [];
  readonly #origin: string;
  /** Why the record is of no use, if it is not. */
  #flaw?: string;

  constructor(private readonly shared: FlowEnvironment) {
    this.#origin = new URL(shared.baseUrl).origin;
  }

  follow({ context, page }: BrowserSession): void {
    page.on('websocket', () => this.#giveUp('it opens a socket'));
    page.on('frameattached', () => this.idle.blind());
    context.on('page', () => this.#giveUp('it opens a tab'));
    context.on('download', () => this.#giveUp('it downloads a file'));
    context.on('serviceworker', () => this.#giveUp('it has a service worker'));
    context.on('request', (request) => {
      if (this.#requests.length === MOST.requests) this.#giveUp('it sends too many requests');
      if (!this.#flaw)
        this.#requests.push(untraced(page, () => this.#record(request)).catch(() => this.#giveUp('an answer is lost')));
    });
  }

  #giveUp(flaw: string): undefined {
    this.#flaw ??= flaw;
  }

  async #record(request: Request): Promise<RecordedRequest | undefined> {
    const [url, method, resourceType, sentAt] = [request.url(), request.method(), request.resourceType(), Date.now()];
    const { hostname, origin, protocol } = new URL(url);
    if (!protocol.startsWith('http')) return undefined;
    // Another origin may be somebody's server, and the browser asks its leave with a request that it does not tell of.
    if (origin !== this.#origin && !STATIC.test(resourceType)) return this.#giveUp(`it calls ${origin}`);
    if (!isLoopback(hostname)) return void this.#foreign.push(url);
    const response = await request.response();
    if (!response) return this.#giveUp('a request got no answer');
    const [headers, answerHeaders] = await Promise.all([request.allHeaders(), response.allHeaders()]);
    // The head would have given other values, and none is to be kept on the disk.
    if (headers.cookie || headers.authorization || answerHeaders['set-cookie']) return this.#giveUp('it has a login');
    if (headers['if-match']) return this.#giveUp('it sends back what a header told it');
    const body = request.postDataBuffer() ?? undefined;
    // The browser does not tell what a file that it uploads has in it.
    if ((body?.length ?? 0) !== Number(headers['content-length'] ?? 0)) return this.#giveUp('it sends a file');
    if (Math.max(body?.length ?? 0, Number(answerHeaders['content-length'] ?? 0)) > MOST.bytes)
      return this.#giveUp(TOO_LARGE);
    const status = response.status();
    const answered = status < 300 || status >= 400 ? await response.body() : undefined;
    const { requestStart, responseStart, responseEnd } = request.timing();
    const durationMs = Math.max(0, responseStart, responseEnd) - Math.max(0, requestStart);
    const answer: HttpAnswer = { status, headers: answerHeaders, durationMs };
    if (answered) await this.#keepBody(answer, answered);
    return { method, url, headers, body: body?.toString('base64'), resourceType, at: sentAt, answer };
  }

  async #keepBody(answer: HttpAnswer, body: Buffer): Promise<void> {
    answer.digest = hashContent(body);
    if (body.length > MOST.bytes) return this.#giveUp(TOO_LARGE);
    if (!isTextAnswer(answer)) return;
    const file = path.join(this.shared.scratch, answerFile(answer.digest));
    await fs.mkdir(path.dirname(file), { recursive: true });
    await fs.writeFile(file, body);
  }

  /** Notes the controls that a flow ends on, which the search would have been told by the head. */
  async look(ctx: FlowContext): Promise<void> {
    if (this.#flaw) return;
    await pause(ctx, 'input').catch(() => this.#giveUp('it does not come to rest'));
    const page = await pageControls(ctx);
    if (page) this.#pages[ctx.flow.label] = page;
  }

  /** Waits for the answers of a session that is about to end. */
  async settle(): Promise<void> {
    if (this.#flaw) return;
    await withinLimit(SHORTEST_SILENCE_MS / 4, Promise.all(this.#requests)).catch(() =>
      this.#giveUp('a request is open'),
    );
  }

  async read(label: string): Promise<Traffic | undefined> {
    const count = this.#requests.length;
    await this.settle();
    if (this.#requests.length > count) this.#giveUp('it does not come to rest');
    const requests = this.#flaw ? [] : (await Promise.all(this.#requests)).filter((one) => one !== undefined);
    const sent = requests
      .map(({ body = '', ...rest }) => `${Buffer.from(body, 'base64')} ${JSON.stringify(rest)}`)
      .join();
    if (this.shared.secrets.redact(sent) !== sent) this.#giveUp('it sends a secret');
    if (this.#flaw) return void logDecision(`base: ${label} cannot be skipped on the head, as ${this.#flaw}`);
    for (const request of requests.filter(({ resourceType }) => resourceType === 'script'))
      request.idle = this.idle.in(request.answer.digest ?? '');
    return { origin: this.#origin, requests, foreign: this.#foreign, pages: this.#pages };
  }
}
