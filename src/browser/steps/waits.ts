import { stepValue } from '../../core/steps.ts';
import { urlContains } from '../assertions/page.ts';
import { fails, OK } from '../failure.ts';
import { waitUntil } from '../waiting/wait.ts';
import { reach } from './act.ts';
import type { StepHandler } from './handler.ts';

const NETWORK_IDLE_MS = 500;

export const waitForSelector: StepHandler<'wait_for_selector'> = async (step, ctx) => ({
  element: (await reach(ctx, step, 'see')).report.fingerprint,
});

export const waitForUrl: StepHandler<'wait_for_url'> = async (step, ctx) => {
  await waitUntil(ctx, step, () => urlContains({ type: 'url_contains', value: stepValue(step) }, ctx));
  return {};
};

export const waitForNetworkIdle: StepHandler<'wait_for_network_idle'> = async (step, ctx) => {
  let busyAt = Date.now();
  let pulse = ctx.session.recorder.pulse;
  await waitUntil(ctx, { timeout: step.timeout ?? ctx.flow.timeoutMs }, async () => {
    const { recorder } = ctx.session;
    const isOpen = ctx.activity.awaitedRequests().length > 0;
    if (isOpen || recorder.pulse !== pulse) busyAt = Date.now();
    pulse = recorder.pulse;
    // A page that polls is never idle for long, and is no worse for it.
    const isPolling = !isOpen && ctx.remainingMs() === 0;
    if (Date.now() - busyAt >= NETWORK_IDLE_MS || isPolling || ctx.activity.isStalled(NETWORK_IDLE_MS)) return OK;
    const hint = 'Fix the request that never ends, or wait for an element instead.';
    return fails('timeout', 'The network did not go idle.', hint);
  });
  return {};
};
