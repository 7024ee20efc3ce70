import type { RequestEntry } from '../core/capture.ts';
import { capturesOf, type Run } from '../core/run.ts';
import { VERSION } from '../host/installation.ts';

function entryOf({ url, method, status, at, durationMs, contentType = '', error }: RequestEntry) {
  const unknown = { httpVersion: '', cookies: [], headers: [], headersSize: -1, bodySize: -1 };
  return {
    startedDateTime: new Date(at).toISOString(),
    time: durationMs,
    request: { method, url, queryString: [], ...unknown },
    response: {
      status,
      statusText: error ?? '',
      content: { size: 0, mimeType: contentType },
      redirectURL: '',
      ...unknown,
    },
    cache: {},
    timings: { send: 0, wait: durationMs, receive: 0 },
  };
}

/** The run's requests as HAR 1.2. Headers and bodies are in the trace, not here. */
export function harOf(run: Run) {
  const entries = capturesOf(run).flatMap(({ capture }) => capture.requests.map(entryOf));
  return { log: { version: '1.2', creator: { name: 'Looksee', version: VERSION }, entries } };
}
