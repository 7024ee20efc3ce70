import diagnostics from 'node:diagnostics_channel';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { READINESS_HEADER } from './protocol.ts';

/**
 * Wraps `take`, which gives the counts since it was last called. What a readiness check ran is held back until a page
 * asks for the same address: only then is it compared, and modules that the check loaded do not load again.
 */
export function withoutReadinessChecks<Counts>(take: () => Counts[]): () => Counts[] {
  const seen: Counts[] = [];
  const heldByUrl = new Map<string | undefined, Counts[]>();
  // Node before 18.7 has no such channel, and counts everything.
  diagnostics.subscribe?.('http.server.request.start', (message) => {
    const { request, response } = message as { request: IncomingMessage; response: ServerResponse };
    const held = heldByUrl.get(request.url) ?? [];
    if (!request.headers[READINESS_HEADER]) return void seen.push(...held.splice(0));
    seen.push(...take());
    heldByUrl.set(request.url, held);
    response.once('close', () => held.push(...take()));
  });
  return () => [...seen.splice(0), ...take()];
}
