// Holds back what could write, before the browser's network hears of it. A request that is held is never answered:
// an error or an answer of our making would send the app down a path for which it is not to blame.

import { apply, type Loose, page, wrap } from '../probe/natives.ts';
import { HELD_NOTICE } from '../protocol.ts';

const READS = /^(?:GET|HEAD)$/i;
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

/** `writable` are the hosts, with their ports, that may be written to. */
export default function restrain(writable: string[]): void {
  const holds = (method: string, address: string): boolean => {
    const url = new URL(address, document.baseURI);
    if (READS.test(method) || !/^(?:http|ws)/.test(url.protocol) || writable.includes(url.host)) return false;
    apply(debug, console, [`${HELD_NOTICE}${method.toUpperCase()} ${url.href}`]);
    return true;
  };

  wrap(page, 'fetch', (native, self, args) => {
    const [input, options] = args;
    try {
      // A request that the browser would refuse is left to fail as it would.
      const request = new NativeRequest(input instanceof NativeRequest ? input.clone() : input, options);
      if (holds(request.method, request.url)) return never();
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
    return isAsync && holds(method, address) ? undefined : apply(native, self, args);
  });
  wrap(Navigator.prototype, 'sendBeacon', (native, self, args) => holds('POST', args[0]) || apply(native, self, args));
  wrap(WebSocket.prototype, 'send', (native, self, args) =>
    self.readyState === WebSocket.OPEN && holds('MESSAGE', self.url) ? undefined : apply(native, self, args),
  );
  wrap(page, 'fetchLater', () => ({ activated: false }));
  wrap(page.RTCDataChannel?.prototype, 'send', () => {});
  for (const name of ['WebSocketStream', 'WebTransport']) delete page[name];
  try {
    navigator.serviceWorker.register = never as Loose;
  } catch {
    // A sandboxed or insecure page has none.
  }
  if (writable.length === 0) idleWorkers();
}
