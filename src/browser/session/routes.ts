import { setTimeout as sleep } from 'node:timers/promises';
import type { BrowserContext, Route } from 'playwright-core';
import type { Mock } from '../../core/config.ts';
import { escapeRegExp } from '../../core/text.ts';
import { swallow } from '../../host/debug-log.ts';
import type { Recorder } from './recorder.ts';

/** Sends extra headers to the app alone: other hosts must not get its tokens, and would refuse the preflight. */
export async function addHeaders(
  context: BrowserContext,
  origin: string,
  extra: Record<string, string>,
): Promise<void> {
  const lowered = Object.fromEntries(Object.entries(extra).map(([name, value]) => [name.toLowerCase(), value]));
  await context.route(
    (url) => url.origin === origin,
    (route) => route.fallback({ headers: { ...route.request().headers(), ...lowered } }),
  );
}

async function answer(route: Route, mock: Mock, recorder: Recorder): Promise<void> {
  const { status = 200, json, body, headers, delayMs, abort } = mock;
  const entry = recorder.open.get(route.request());
  if (entry) entry.mocked = true;
  if (delayMs) await sleep(delayMs, undefined, { ref: false });
  if (abort) return route.abort();
  if (json !== undefined) return route.fulfill({ status, headers, json });
  const isPage =
    route.request().isNavigationRequest() && !Object.keys(headers ?? {}).some((name) => /^content-type$/i.test(name));
  return route.fulfill({ status, headers, body, contentType: isPage ? 'text/html; charset=utf-8' : undefined });
}

/** Answers matching requests from the mocks, until the returned function is called. */
export async function addMocks(
  context: BrowserContext,
  mocks: Mock[],
  recorder: Recorder,
): Promise<() => Promise<void>> {
  if (mocks.length === 0) return async () => {};
  const patterns = mocks.map(({ url }) => new RegExp(url.split(/\*+/).map(escapeRegExp).join('.*')));
  const isMocked = ({ href }: URL) => patterns.some((pattern) => pattern.test(href));
  const handle = async (route: Route) => {
    const request = route.request();
    const mock = mocks.find(
      ({ method = request.method() }, index) =>
        patterns[index]?.test(request.url()) && method.toUpperCase() === request.method(),
    );
    // The page may have left while the answer was held back.
    await (mock ? answer(route, mock, recorder) : route.fallback()).catch(swallow);
  };
  await context.route(isMocked, handle);
  return () => context.unroute(isMocked, handle);
}
