import type { RequestEntry } from '../../core/capture.ts';
import { DefectError } from '../../core/defect.ts';
import { describeStepTarget, type StepOf } from '../../core/steps.ts';
import { StepFailed } from '../failure.ts';
import type { FlowContext } from '../flow/flow-context.ts';
import { isTimeout } from '../playwright.ts';
import type { StepHandler } from './handler.ts';

const NOBODY_THERE =
  /^net::ERR_(?:CONNECTION_REFUSED|CONNECTION_TIMED_OUT|NAME_|ADDRESS_|INTERNET_DISCONNECTED|UNSAFE_PORT|PROXY_|TUNNEL_|FILE_NOT_FOUND)/;

/** A page that cannot be had through no fault of the app's code: it is down, or the set-up is wrong. */
export function unreachable(ctx: FlowContext, { url, error = '' }: RequestEntry): DefectError | undefined {
  const { origin, protocol } = new URL(ctx.shared.baseUrl);
  if (protocol !== 'file:' && !url.startsWith(`${origin}/`)) return undefined;
  const defect = (hint: string) =>
    new DefectError('app_unreachable', `Nothing usable answers at ${url} (${error}).`, hint);
  if (NOBODY_THERE.test(error)) return defect('Start the app, or correct "baseUrl" or --url.');
  if (error.startsWith('net::ERR_CERT_'))
    return defect('For a self-signed certificate, set "ignoreHTTPSErrors": true.');
  if (error.startsWith('net::ERR_SSL_')) return defect('If the app speaks plain HTTP, begin the address with http://.');
  if (error === 'net::ERR_INVALID_AUTH_CREDENTIALS') return defect('Set "basicAuth" in the configuration.');
  return undefined;
}

/** Opens an address. By default it waits for the markup only: the next step or the assertions wait for the rest. */
export async function openPage(
  ctx: FlowContext,
  url: string,
  waitUntil?: StepOf<'navigate'>['waitUntil'],
): Promise<void> {
  const startedAt = Date.now();
  const timeout = Math.max(ctx.remainingMs(), 1);
  try {
    await ctx.page.goto(url, { waitUntil: waitUntil ?? 'domcontentloaded', timeout });
  } catch (error) {
    if (!isTimeout(error)) await ctx.look();
    const request = ctx.log.requests.findLast(({ resourceType, at }) => resourceType === 'document' && at >= startedAt);
    const defect = request && unreachable(ctx, request);
    if (defect) throw defect;
    const address = ctx.shortUrl(url);
    if (isTimeout(error)) {
      const state = request?.status ? `did not reach "${waitUntil ?? 'domcontentloaded'}"` : 'got no answer';
      const hint = 'Fix what holds the page up, or raise "timeout" if it is only slow.';
      throw new StepFailed({ type: 'timeout', summary: `${address} ${state} within ${timeout} ms.`, hint });
    }
    // A download, a redirect by script or an error status with no body ends the navigation, and is judged later.
    if (request && (request.status > 0 || request.outcome !== 'dropped') && !/REDIRECTS/.test(request.error ?? ''))
      return;
    const reason = request?.error ?? ctx.quote((error as Error).message.split('\n')[0] ?? '');
    const more = { hint: 'Fix the route, or the address.', requests: request && [request] };
    throw new StepFailed({ type: 'network_failure', summary: `${address} could not be opened: ${reason}.`, ...more });
  }
}

export function navigationUrl(step: StepOf<'navigate'>, baseUrl: string): string {
  const written = describeStepTarget(step);
  if (URL.canParse(written, baseUrl)) return new URL(written, baseUrl).href;
  throw new DefectError('config_validation_failed', `"${written}" is not an address.`, 'Give a path or a full URL.');
}

export const navigate: StepHandler<'navigate'> = async (step, ctx) => {
  await openPage(ctx, navigationUrl(step, ctx.shared.baseUrl), step.waitUntil);
  return {};
};
