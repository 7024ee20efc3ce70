import type { BrowserContext, CDPSession, ConsoleMessage, Page, Request, Route } from 'playwright-core';
import type { WriteGuard } from '../../core/control.ts';
import { isAsset, requestMayWrite } from '../../core/writes.ts';
import { swallow } from '../../host/debug-log.ts';
import { ACTED_NOTICE, HELD_NOTICE } from '../inpage/protocol.ts';
import { pageScriptCall, untraced } from '../playwright.ts';
import { frameOf, type Recorder } from '../session/recorder.ts';

/** On this a browser stays where it is, and reports no error. */
export const NO_CONTENT = 204;
/** What development servers send for themselves is held back too, and is not worth a word. */
const TOOLING = /^MESSAGE (?:\/$|.*hmr)|^POST \/__nextjs/;

interface RestrainedSession {
  context: BrowserContext;
  page: Page;
  recorder: Recorder;
  protocol(): Promise<CDPSession>;
}

/** Has `note` told of the request, if a line in the console is about one that the page's script held back. */
export function hearHeld(message: ConsoleMessage, note: (method: string, address: string) => void): void {
  const [method = '', address = ''] = message.text().slice(HELD_NOTICE.length).split(' ');
  if (message.text().startsWith(HELD_NOTICE) && URL.canParse(address)) note(method, address);
}

/** Keeps a session on the app's origin, and sends nothing that could write but to the ports that allow it. */
export async function restrain(
  session: RestrainedSession,
  baseUrl: string,
  { writablePorts }: WriteGuard,
): Promise<void> {
  const { context, page, recorder } = session;
  const { origin, host, hostname } = new URL(baseUrl);
  const names = [...new Set([hostname, 'localhost', '127.0.0.1'])];
  const writable = writablePorts.flatMap((port) => names.map((name) => `${name}:${port}`));
  const note = (method: string, address: string) => {
    const url = new URL(address);
    const held = `${method} ${url.host === host ? '' : url.host}${url.pathname}`;
    if (!TOOLING.test(held)) recorder.log.held.add(held);
  };
  let hasActed = false;
  page.on('domcontentloaded', () => {
    hasActed = false;
  });
  context.on('console', (message) => {
    hasActed ||= message.text() === ACTED_NOTICE;
    hearHeld(message, note);
  });

  // In another tab, a redirect could lead out of the app before anything watches it.
  const leaves = (request: Request) =>
    request.isNavigationRequest() && (new URL(request.url()).origin !== origin || frameOf(request)?.page() !== page);
  const isUnwanted = (method: string, address: string, body?: string) =>
    !writable.includes(new URL(address).host) && requestMayWrite(method, address, body);
  // The page's script cannot hold back what it has a picture, a frame or a stream ask for.
  const isSuspect = (request: Request) =>
    hasActed &&
    request.method() === 'GET' &&
    !/^(?:script|stylesheet|font)$/.test(request.resourceType()) &&
    !isAsset(request.url());
  const sift = (route: Route) => {
    const request = route.request();
    const writes = isUnwanted(request.method(), request.url(), request.postData() ?? undefined) || isSuspect(request);
    if (writes) note(request.method(), request.url());
    return (writes || leaves(request) ? route.fulfill({ status: NO_CONTENT }) : route.fallback()).catch(swallow);
  };

  const source = await pageScriptCall('restraint', writable);
  await untraced(page, async () => {
    await context.addInitScript(source);
    await context.route('**/*', sift);
    // A route does not see where a redirect leads.
    const protocol = await session.protocol();
    const sent = new Set<string | undefined>();
    protocol.on('Fetch.requestPaused', ({ requestId, request, resourceType, networkId }) => {
      const isRedirect = sent.has(networkId);
      sent.add(networkId);
      const writes = isRedirect && isUnwanted(request.method, request.url, request.postData);
      const staysPut = resourceType === 'Document' && (writes || new URL(request.url).origin !== origin);
      const going =
        writes && !(staysPut && request.method === 'GET')
          ? protocol.send('Fetch.failRequest', { requestId, errorReason: 'BlockedByClient' })
          : staysPut
            ? protocol.send('Fetch.fulfillRequest', { requestId, responseCode: NO_CONTENT })
            : protocol.send('Fetch.continueRequest', { requestId });
      going.catch(swallow);
    });
    const watched = writable.length > 0 ? (['Document', 'XHR', 'Fetch', 'Ping'] as const) : (['Document'] as const);
    await protocol.send('Fetch.enable', { patterns: watched.map((resourceType) => ({ resourceType })) });
  });
}
