import type { CheckFailure } from '../failure.ts';
import type { FlowContext } from '../flow/flow-context.ts';
import { SHORTEST_SILENCE_MS, withinLimit } from '../inspect/ask.ts';

/** Leaves room after the deadline for a last look, which may itself wait on a silent page. */
export function withinDeadline<Value>(ctx: FlowContext, work: Promise<Value>): Promise<Value> {
  return withinLimit(ctx.remainingMs() + 2 * SHORTEST_SILENCE_MS + 1000, work);
}

/** Why the page does not answer: while a navigation is open, the browser holds our questions back. */
export function explainSilence(ctx: FlowContext): CheckFailure {
  const request = ctx.activity
    .awaitedRequests()
    .find(({ resourceType, status }) => resourceType === 'document' && !status);
  if (request) {
    const summary = `${request.method} ${ctx.shortUrl(request.url)} got no answer, so the next page never came.`;
    return {
      type: 'timeout',
      summary,
      hint: 'Fix the route, or raise "timeout" if it is only slow.',
      requests: [request],
    };
  }
  return {
    type: 'timeout',
    summary: 'The page is frozen: a script is running and does not return.',
    hint: 'Look for an endless loop in the code that the last step ran.',
  };
}
