import { setTimeout as sleep } from 'node:timers/promises';
import { logWait } from '../../host/debug-log.ts';
import { type CheckFailure, type Observation, StepFailed } from '../failure.ts';
import type { FlowContext } from '../flow/flow-context.ts';
import type { WaitPolicy } from './activity.ts';

/** Paces a polling loop: quick at first, when most waits end, and never so quick as to starve a heavy page. */
export function pacer(signal: AbortSignal): () => Promise<void> {
  const startedAt = Date.now();
  let wokeAt = startedAt;
  return async () => {
    const now = Date.now();
    const isYoung = now - startedAt < 400;
    await sleep(isYoung ? 6 : Math.min(250, Math.max(30, now - wokeAt)), undefined, { signal });
    wokeAt = Date.now();
  };
}

/** Says how a wait ended: `waitedMs` if it ran out, nothing if the page could do no more. */
export function afterWaiting(failure: CheckFailure, waitedMs?: number): CheckFailure {
  const ending = waitedMs === undefined ? 'The page is idle, so the wait ended early.' : `Waited ${waitedMs} ms.`;
  return { ...failure, summary: `${failure.summary} ${ending}` };
}

/** Looks until the observation holds. It fails at the flow's deadline, or as soon as the page can do no more. */
export async function waitUntil<Value>(
  ctx: FlowContext,
  { timeout }: { timeout?: number },
  observe: () => Promise<Observation<Value>>,
): Promise<Value> {
  // A timeout that the user wrote is waited in full.
  const mayEndEarly = ctx.shared.settings.earlyFailure && (timeout === undefined || ctx.session.isRestrained);
  const pace = pacer(ctx.shared.signal);
  const startedAt = Date.now();
  const giveUp = (failure: CheckFailure) => {
    logWait(`${ctx.flow.label}: gave up: ${failure.summary}`, startedAt);
    return new StepFailed(failure);
  };
  for (;;) {
    const isLastLook = ctx.remainingMs() === 0;
    const seen = await observe();
    if (seen.ok) return seen.value;
    if (seen.final) throw giveUp(seen.failure);
    if (isLastLook) throw giveUp(afterWaiting(seen.failure, timeout ?? ctx.flow.timeoutMs));
    await ctx.look();
    if (mayEndEarly && !seen.animated && ctx.activity.isStalled(ctx.remainingMs())) {
      throw giveUp(afterWaiting(seen.failure));
    }
    await pace();
  }
}

/** How long a person leaves the page before going on, by what they did last or are about to do. */
const PAUSES = {
  load: { horizonMs: 1500, patienceMs: 5000, beforeInput: true },
  leave: { horizonMs: 1500, patienceMs: 5000, beforeInput: true },
  typing: { horizonMs: 1500, patienceMs: 3000, beforeInput: true },
  input: { horizonMs: 100, patienceMs: 1500, beforeInput: true },
  picture: { horizonMs: 600, patienceMs: 5000 },
  slide: { horizonMs: 1000, patienceMs: 2000 },
  restless: { horizonMs: 600, patienceMs: 1500, beforeInput: true },
} satisfies Record<string, WaitPolicy>;

export type Pause = keyof typeof PAUSES;

/** Lets the page finish what it is doing before the next input. A page that stays busy is no failure here. */
export async function pause(ctx: FlowContext, kind: Pause): Promise<void> {
  const { activity } = ctx;
  const pace = pacer(ctx.shared.signal);
  const firstStartedAt = Date.now();
  let startedAt = firstStartedAt;
  let policy: WaitPolicy = PAUSES[kind];
  let document = activity.top?.timeOrigin;
  for (let looks = 1; ; looks++) {
    await ctx.look();
    const isNewPage = activity.top?.timeOrigin !== document;
    if (isNewPage) {
      document = activity.top?.timeOrigin;
      startedAt = Date.now();
      if (kind !== 'picture') policy = PAUSES.load;
    }
    const waitedMs = Date.now() - startedAt;
    // The horizon stays where it was, or one timer after another would hold the flow.
    const ahead = { ...policy, horizonMs: Math.max(30, policy.horizonMs - waitedMs) };
    const isAtRest = activity.atRest(ahead) || (looks === 1 && !isNewPage && !activity.work(ahead));
    const isOverdue = Date.now() - firstStartedAt >= ctx.flow.timeoutMs;
    if (isAtRest || isOverdue || (waitedMs >= policy.patienceMs && !activity.isAssembling())) {
      return logWait(`${ctx.flow.label}: ${kind} pause, page ${isAtRest ? 'at rest' : 'still busy'}`, firstStartedAt);
    }
    await pace();
  }
}
