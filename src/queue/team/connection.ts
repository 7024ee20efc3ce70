import { setTimeout as sleep } from 'node:timers/promises';
import { type Defect, DefectError, fromDefect } from '../../core/defect.ts';
import { clip, oneLine } from '../../core/text.ts';
import { GRACE_MS } from './protocol.ts';

const ANSWER_MS = 25_000;
const TRANSFER_MS = 600_000;
const RETRY_MS = 500;

interface ServerCall {
  method?: 'GET' | 'POST' | 'PUT';
  body?: BodyInit;
  /** For a bundle or a run's files, which may take long. */
  isTransfer?: boolean;
  /** For how long a server that does not answer is asked again. */
  patienceMs?: number;
}

/** A client's or a worker's way to the server. Every call ends, with an answer or a defect. */
export class ServerConnection {
  readonly url: string;
  readonly #token: string;

  constructor(url: string, token: string) {
    const parsed = URL.canParse(url) ? new URL(url) : undefined;
    if (!parsed || !/^https?:$/.test(parsed.protocol)) {
      const hint =
        'Set LOOKSEE_SERVER_URL to the address that `looksee server` printed, such as http://127.0.0.1:4780.';
      throw new DefectError('invalid_arguments', "The server's address is not an http or https URL.", hint);
    }
    this.url = parsed.origin + parsed.pathname.replace(/\/$/, '');
    this.#token = token;
  }

  async json<Answer>(route: string, signal: AbortSignal, call?: ServerCall): Promise<Answer> {
    const bytes = await this.bytes(route, signal, call);
    return this.#parse(bytes) ?? Promise.reject(this.#strange('something that is not JSON'));
  }

  async bytes(route: string, signal: AbortSignal, call: ServerCall = {}): Promise<Uint8Array<ArrayBuffer>> {
    const { method, body, isTransfer, patienceMs = GRACE_MS } = call;
    const headers = { authorization: `Bearer ${this.#token}` };
    for (const until = Date.now() + patienceMs; ; await sleep(RETRY_MS, undefined, { signal })) {
      const limited = AbortSignal.any([signal, AbortSignal.timeout(isTransfer ? TRANSFER_MS : ANSWER_MS)]);
      try {
        const response = await fetch(this.url + route, { method, body, headers, signal: limited, redirect: 'error' });
        const bytes = new Uint8Array(await response.arrayBuffer());
        if (response.ok) return bytes;
        // A proxy's answer while the server behind it restarts.
        if (response.status > 501 && !this.#parse(bytes)) throw new Error(`status ${response.status}`);
        throw this.#refusal(response.status, bytes);
      } catch (error) {
        signal.throwIfAborted();
        if (error instanceof DefectError) throw error;
        if (Date.now() < until) continue;
        const { cause, message } = error as Error & { cause?: NodeJS.ErrnoException };
        const told = `The server at ${this.url} does not answer: ${cause?.code ?? cause?.message ?? message}.`;
        throw new DefectError(
          'server_failed',
          told,
          'See that `looksee server` runs there, and check LOOKSEE_SERVER_URL.',
        );
      }
    }
  }

  #parse<Answer>(bytes: Uint8Array): Answer | undefined {
    try {
      return JSON.parse(new TextDecoder().decode(bytes));
    } catch {
      return undefined;
    }
  }

  #strange(what: string): DefectError {
    const hint = 'See that LOOKSEE_SERVER_URL names a `looksee server`.';
    return new DefectError('server_failed', `${this.url} answered with ${what}.`, hint);
  }

  #refusal(status: number, bytes: Uint8Array): DefectError {
    if (status === 401) {
      const hint = "Set LOOKSEE_TOKEN to the server's token.";
      return new DefectError('server_failed', `The server at ${this.url} refused the token.`, hint);
    }
    const { error, message, hint } = this.#parse<Record<string, string>>(bytes) ?? {};
    if (!error || !message || !hint || error === 'not_found') return this.#strange(`status ${status}`);
    return fromDefect({ code: error as Defect['code'], message: clip(oneLine(message), 900), hint: oneLine(hint) });
  }
}
