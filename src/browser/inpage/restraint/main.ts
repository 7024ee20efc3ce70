// Holds back what could write, before the browser's network hears of it. A request that is held is never answered:
// an error or an answer of our making would send the app down a path for which it is not to blame.

import { isAsset, isGraphqlQuery, requestMayWrite } from '../../../core/writes.ts';
import { apply, type Loose, listen, page, wrap } from '../probe/natives.ts';
import { ACTED_NOTICE, HELD_NOTICE, RELEASE_EVENT } from '../protocol.ts';
import { controlMayWrite } from './acting-control.ts';

const PRESSED =
  'a, button, [role=button], [role=menuitem], [onclick], input:is([type=submit], [type=button], [type=image])';
const { debug } = console;
const NativeRequest = Request;
const never = () => new Promise(() => {});

/** A worker has a network of its own, which no script of the page can hold back. */
function idleWorkers(): void {
  const idle = { postMessage() {}, terminate() {} };
  const port = () => new MessageChannel().port1;
  for (const name of ['Worker', 'SharedWorker']) {
    page[name] &&= new Proxy(page[name], { construct: () => Object.assign(new EventTarget(), idle, { port: port() }) });
  }
}

/** Calls `notice` before the page hears that a control which may write is used. */
function watchControls(notice: () => void): void {
  for (const type of ['pointerdown', 'click', 'submit']) {
    listen(page, type, (event) => {
      const path: Element[] = event.composedPath().filter((one: unknown) => one instanceof Element);
      const isWording = path[0]?.matches(':not(input, textarea, select, form, body)') && path[0].childElementCount < 2;
      const control = event.submitter ?? path.find((one) => one.matches(PRESSED)) ?? (isWording && path[0]);
      if (control && controlMayWrite(control)) notice();
    });
  }
}

/** An app asks before what cannot be undone. The question is still shown, so that it is compared. */
function answerNo(): void {
  for (const [name, no] of Object.entries({ confirm: false, prompt: null })) {
    wrap(page, name, (native, self, args) => {
      apply(native, self, args);
      apply(debug, console, [`${HELD_NOTICE}CONFIRMATION ${location.href}`]);
      return no;
    });
  }
}

/** `given` are the hosts, with their ports, that may be written to. A page that is restrained `briefly` keeps all else that it has. */
export default function restrain(given: string[] | 'briefly'): void {
  const writable = given === 'briefly' ? [] : given;
  let isReleased = false;
  /** After a control that says that it writes, any request may be the one that does. */
  let hasActed = false;
  const blocks = (method: string, address: string, body?: unknown): boolean => {
    const url = new URL(address, document.baseURI);
    if (isReleased || !/^(?:http|ws)/.test(url.protocol) || writable.includes(url.host)) return false;
    const text = typeof body === 'string' ? body : undefined;
    const isSuspect = hasActed && !isAsset(url.href) && !isGraphqlQuery(text);
    if (!isSuspect && !requestMayWrite(method, url.href, text)) return false;
    apply(debug, console, [`${HELD_NOTICE}${method.toUpperCase()} ${url.href}`]);
    return true;
  };

  wrap(page, 'fetch', (native, self, args) => {
    const [input, options] = args;
    try {
      // A request that the browser would refuse is left to fail as it would.
      const request = new NativeRequest(input instanceof NativeRequest ? input.clone() : input, options);
      if (request.method === 'POST' && input instanceof NativeRequest && !options?.body) {
        return request.text().then((body) => (blocks('POST', request.url, body) ? never() : apply(native, self, args)));
      }
      if (blocks(request.method, request.url, options?.body)) return never();
      // That has taken a body which can be read only once.
      return options?.body instanceof ReadableStream ? native(request) : apply(native, self, args);
    } catch {
      return apply(native, self, args);
    }
  });
  const opened = new WeakMap<object, Loose[]>();
  wrap(XMLHttpRequest.prototype, 'open', (native, self, args) => {
    opened.set(self, args);
    return apply(native, self, args);
  });
  wrap(XMLHttpRequest.prototype, 'send', (native, self, args) => {
    const [method = 'GET', address = '', isAsync = true] = opened.get(self) ?? [];
    // A script that waits for its answer must get one, which the route outside gives.
    return isAsync && blocks(method, address, args[0]) ? undefined : apply(native, self, args);
  });
  wrap(Navigator.prototype, 'sendBeacon', (native, self, args) => blocks('POST', args[0]) || apply(native, self, args));
  wrap(WebSocket.prototype, 'send', (native, self, args) =>
    self.readyState === WebSocket.OPEN && blocks('MESSAGE', self.url) ? undefined : apply(native, self, args),
  );
  if (given === 'briefly') {
    listen(page, RELEASE_EVENT, () => {
      isReleased = true;
    });
    return;
  }
  wrap(page, 'fetchLater', () => ({ activated: false }));
  wrap(page.RTCDataChannel?.prototype, 'send', () => {});
  for (const name of ['WebSocketStream', 'WebTransport']) delete page[name];
  try {
    navigator.serviceWorker.register = never as Loose;
  } catch {
    // A sandboxed or insecure page has none.
  }
  if (writable.length > 0) return;
  idleWorkers();
  answerNo();
  watchControls(() => {
    if (!hasActed) apply(debug, console, [ACTED_NOTICE]);
    hasActed = true;
  });
  page.navigation?.addEventListener('navigate', (event: Loose) => {
    const { url, sameDocument } = event.destination;
    if (hasActed && !sameDocument && blocks(event.formData ? 'POST' : 'GET', url)) event.preventDefault();
  });
}
