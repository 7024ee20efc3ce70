import { stepValue } from '../../core/steps.ts';
import { urlContains } from '../assertions/page.ts';
import { fails, HOLDS } from '../failure.ts';
import { waitUntil } from '../wait.ts';
import { reach } from './act.ts';
import type { StepHandler } from './handler.ts';

const NETWORK_IDLE_MS = 500;

export const waitForSelector: StepHandler<'wait_for_selector'> = async (step, scene) => ({
  element: (await reach(scene, step, 'see')).report.fingerprint,
});

export const waitForUrl: StepHandler<'wait_for_url'> = async (step, scene) => {
  await waitUntil(scene, step, () => urlContains({ type: 'url_contains', value: stepValue(step) }, scene));
  return {};
};

export const waitForNetworkIdle: StepHandler<'wait_for_network_idle'> = async (step, scene) => {
  let busyAt = Date.now();
  let pulse = scene.session.recorder.pulse;
  await waitUntil(scene, { timeout: step.timeout ?? scene.flow.timeoutMs }, async () => {
    const { recorder } = scene.session;
    const isOpen = scene.activity.awaitedRequests().length > 0;
    if (isOpen || recorder.pulse !== pulse) busyAt = Date.now();
    pulse = recorder.pulse;
    // A page that polls is never idle for long, and is no worse for it.
    const isPolling = !isOpen && scene.remainingMs() === 0;
    if (Date.now() - busyAt >= NETWORK_IDLE_MS || isPolling || scene.activity.isStalled(NETWORK_IDLE_MS)) return HOLDS;
    const hint = 'Fix the request that never ends, or wait for an element instead.';
    return fails('timeout', 'The network did not go idle.', hint);
  });
  return {};
};
