import type { APIRequestContext } from 'playwright-core';
import type { BrowserRoute } from '../../core/change.ts';
import type { HttpAnswer, RecordedRequest } from '../../core/traffic.ts';
import { hashContent } from '../../host/hash.ts';
import { loadPlaywright } from '../playwright.ts';

/** An answer that takes so much longer than the base's could outlast a step. */
const MOST_DELAY_MS = 1000;

export interface ResentAnswer extends HttpAnswer {
  body: Buffer;
}

/** Sends recorded requests to a side that Looksee has started, with no browser. */
export class Resender implements AsyncDisposable {
  private constructor(private readonly client: APIRequestContext) {}

  static async open({ proxy }: BrowserRoute): Promise<Resender> {
    return new Resender(await loadPlaywright().request.newContext({ proxy, ignoreHTTPSErrors: true }));
  }

  async send({ url, method, headers, body, answer }: RecordedRequest): Promise<ResentAnswer> {
    const data = body === undefined ? undefined : Buffer.from(body, 'base64');
    const [timeout, sentAt] = [answer.durationMs + MOST_DELAY_MS, performance.now()];
    await using response = await this.client.fetch(url, { method, headers, data, timeout, maxRedirects: 0 });
    const durationMs = performance.now() - sentAt;
    const answered = await response.body();
    const digest = hashContent(answered);
    return { status: response.status(), headers: response.headers(), digest, durationMs, body: answered };
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.client.dispose();
  }
}
