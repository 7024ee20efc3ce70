import http from 'node:http';
import https from 'node:https';
import { openLoopback } from '../../host/ports.ts';
import { READINESS_HEADER } from '../coverage/protocol.ts';

export interface ServerAnswer {
  /** With the host name and the scheme that got it, and the port that the server believes it has. */
  url: URL;
  status: number;
  headers: http.IncomingHttpHeaders;
  /** Its beginning. */
  body: string;
}

const MOST_CHARACTERS = 200_000;
/** A body may stream for ever. */
const BODY_MS = 1000;
const WANTS_TLS = /HTTP request (?:was sent )?to (?:an )?HTTPS/i;
/** What servers answer to a host name that is not on their list. */
const WRONG_HOST = new Set([400, 403, 421]);
/** What a server answers while it compiles, or while the one behind it starts. */
export const NOT_YET = new Set([502, 503, 504]);

/** The answer at a real port to a request for `url`, or the reason why none came. */
export async function askServer(real: number, url: URL, signal: AbortSignal): Promise<ServerAnswer | Error> {
  const host = await openLoopback(real);
  if (!host) return new Error('The port is closed.');
  const headers = { host: url.host, accept: 'text/html,*/*', [READINESS_HEADER]: '1' };
  // The server is one that Looksee has just started, with a certificate of its own making.
  const options = {
    host,
    port: real,
    path: url.pathname + url.search,
    headers,
    agent: false,
    signal,
    rejectUnauthorized: false,
  };
  return new Promise((resolve) => {
    const request = (url.protocol === 'https:' ? https : http).get(options, (response) => {
      let body = '';
      const done = () => resolve({ url, status: response.statusCode ?? 0, headers: response.headers, body });
      const timer = setTimeout(done, BODY_MS);
      response.setEncoding('utf8').on('error', () => {});
      response.on('data', (text) => {
        if (body.length < MOST_CHARACTERS) body += text;
      });
      response.on('close', () => {
        clearTimeout(timer);
        done();
      });
    });
    request.on('error', resolve);
  });
}

/** Asks by the scheme and the host name that the server accepts. `localhost` comes first: cookies and logins expect it. */
export async function askAnyhow(real: number, port: number, urlPath: string, signal: AbortSignal) {
  let answer = await askServer(real, new URL(`http://localhost:${port}${urlPath}`), signal);
  if (answer instanceof Error ? !signal.aborted : answer.status === 400 && WANTS_TLS.test(answer.body)) {
    const secure = await askServer(real, new URL(`https://localhost:${port}${urlPath}`), signal);
    if (!(secure instanceof Error)) answer = secure;
  }
  if (answer instanceof Error || !WRONG_HOST.has(answer.status)) return answer;
  const byNumber = await askServer(real, new URL(`${answer.url.protocol}//127.0.0.1:${port}${urlPath}`), signal);
  return byNumber instanceof Error || byNumber.status === answer.status ? answer : byNumber;
}

/** Whether it is a page that only asks for patience, and reloads itself until the app is there. */
export function isSplash({ headers, body }: ServerAnswer): boolean {
  const refresh = headers.refresh ?? /<meta[^>]+http-equiv=["']?refresh[^>]*>/i.exec(body)?.[0];
  const reloads = refresh ? !/url\s*=/i.test(String(refresh)) : /location\.reload\(/.test(body);
  const words = body.replace(/<(script|style|svg)\b.*?<\/\1>|<[^>]*>/gis, ' ').replace(/\s+/g, ' ');
  const waits = /\b(?:wait|compiling|building|bundling|starting|booting|warming|preparing)\b/i.test(words);
  return reloads && waits && words.length < 300;
}

/** Whether a person would take it for the app, and not for its API. */
export function isPage({ status, headers, body }: ServerAnswer): boolean {
  const type = headers['content-type'] ?? '';
  return status !== 404 && (status >= 300 || !(/json/.test(type) || (/html/.test(type) && !body.includes('<'))));
}
