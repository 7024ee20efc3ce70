import { HOT_RELOAD_ADDRESS } from '../../../core/dev-tools.ts';
import { begin, moments } from './ledger.ts';
import { after, afterNew, apply, type Loose, listen, matches, now, page, sourceOf } from './natives.ts';

const HOT_RELOAD_PROTOCOL = /^vite-(?:hmr|ping)$/;

const SOCKET_IO_ADDRESS = /[?&]EIO=\d/;
/** Socket.IO's pong and its change of transport, which nothing answers. */
const SOCKET_IO_NOTICE = /^[35]$/;
/** Classes that can call the page back at any time, for as long as it lives. */
const STANDING_LISTENERS = ['SharedWorker', 'RTCPeerConnection', 'WebTransport', 'WebSocketStream', 'AudioContext'];

const { get, set } = WeakMap.prototype;
const senders = new WeakMap<object, { sent(): void; close(): void }>();
const senderOf = (channel: object) => apply(get, senders, [channel]);

/** An open channel may wake the page; one that was sent something is working until it answers. */
function trackChannel(channel: EventTarget, label: string): void {
  const endListening = begin(label, 'listener');
  let endWaiting = () => {};
  const answered = () => {
    moments.lastMessageAt = now();
    moments.pulse++;
    endWaiting();
  };
  const close = () => {
    endListening();
    endWaiting();
  };
  const sent = () => {
    endWaiting();
    // What a page sends as it loads is a greeting or a subscription, which often gets no answer.
    endWaiting = begin(`an answer from ${label}`, 'task', moments.lastInputAt < 0 ? 1500 : Infinity);
  };
  listen(channel, 'message', answered);
  listen(channel, 'error', answered);
  listen(channel, 'close', close);
  apply(set, senders, [channel, { sent, close }]);
}

function isHotReload(args: Loose[]): boolean {
  const found = matches(HOT_RELOAD_ADDRESS, args[0]) || matches(HOT_RELOAD_PROTOCOL, args[1]);
  moments.hotReload ||= found;
  return found;
}

export function trackChannels(): void {
  afterNew('WebSocket', (socket, args) => isHotReload(args) || trackChannel(socket, 'a WebSocket'));
  after(page.WebSocket?.prototype, 'send', (socket, args) => {
    const isNotice = typeof args[0] === 'string' && matches(SOCKET_IO_NOTICE, args[0]);
    if (!(isNotice && matches(SOCKET_IO_ADDRESS, socket.url))) senderOf(socket)?.sent();
  });

  afterNew('EventSource', (source, args) => {
    if (isHotReload(args)) return;
    trackChannel(source, 'an event stream');
    senderOf(source).sent();
  });
  after(page.EventSource?.prototype, 'close', (source) => senderOf(source)?.close());

  afterNew('Worker', (worker) => trackChannel(worker, 'a worker'));
  after(page.Worker?.prototype, 'postMessage', (worker) => senderOf(worker)?.sent());
  after(page.Worker?.prototype, 'terminate', (worker) => senderOf(worker)?.close());

  for (const name of STANDING_LISTENERS) afterNew(name, () => begin(`a ${name}`, 'listener'));
  for (const name of ['MediaRecorder', 'VideoDecoder', 'VideoEncoder', 'AudioDecoder', 'AudioEncoder']) {
    afterNew(name, () => begin('media work', 'listener'));
  }
  // An endless animation is decoration, unless a script counts its rounds. React listens for every event, at its root.
  after(EventTarget.prototype, 'addEventListener', (_, args) => {
    if (args[0] !== 'animationiteration' || typeof args[1] !== 'function') return;
    moments.countsRounds ||= !matches(/\[native code\]/, sourceOf(args[1]));
  });
  after(page.Geolocation?.prototype, 'watchPosition', () => begin('the position', 'listener'));
  for (const name of ['MessagePort', 'BroadcastChannel']) {
    after(page[name]?.prototype, 'postMessage', () => moments.pulse++);
  }
}
