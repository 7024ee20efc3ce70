import { FETCH_WORK, type WorkReport } from '../protocol.ts';
import { begin } from './ledger.ts';
import { after, afterNew, afterSet, apply, type Loose, listen, page, wrap } from './natives.ts';

const { then } = Promise.prototype;
const { getPrototypeOf } = Reflect;
const nativePromise = Promise.prototype;
const methodsOf = (name: string): Loose => page[name]?.prototype;

/** How long to allow for work that the browser does out of sight and does not report the end of. */
const UNREPORTED_MS = 400;

const BODY_READERS = ['json', 'text', 'blob', 'bytes', 'arrayBuffer', 'formData'];

/** Classes whose promises the browser settles later. Without a list, every method is tracked. */
const PROMISING: [label: string, className: string, methods?: string[]][] = [
  ['crypto work', 'SubtleCrypto'],
  ['storage work', 'CacheStorage'],
  ['storage work', 'Cache'],
  ['storage work', 'StorageManager'],
  ['storage work', 'CookieStore'],
  ['storage work', 'IDBFactory', ['databases']],
  ['file work', 'FileSystemDirectoryHandle'],
  ['file work', 'FileSystemFileHandle'],
  ['file work', 'FileSystemWritableFileStream'],
  ['file work', 'WritableStream', ['close']],
  ['file work', 'Blob', BODY_READERS],
  ['the clipboard', 'Clipboard'],
  ['a permission', 'Permissions'],
  ['a credential', 'CredentialsContainer'],
  ['a device', 'MediaDevices'],
  ['a device', 'Navigator', ['getBattery', 'share', 'requestMIDIAccess', 'requestMediaKeySystemAccess']],
  ['a device', 'NavigatorUAData', ['getHighEntropyValues']],
  ['graphics work', 'GPU'],
  ['graphics work', 'GPUAdapter'],
  ['graphics work', 'GPUBuffer', ['mapAsync']],
  ['graphics work', 'GPUQueue', ['onSubmittedWorkDone']],
  ['graphics work', 'OffscreenCanvas', ['convertToBlob']],
  ['an image', 'HTMLImageElement', ['decode']],
  ['an image', 'ImageDecoder', ['decode']],
  ['a font', 'FontFace', ['load']],
  ['a font', 'FontFaceSet', ['load']],
  ['audio work', 'BaseAudioContext', ['decodeAudioData']],
  ['audio work', 'OfflineAudioContext', ['startRendering']],
  ['a service worker', 'ServiceWorkerContainer'],
  ['a scheduled task', 'Scheduler'],
  ['full screen', 'Element', ['requestFullscreen']],
];

/** The page gets a promise derived from the real one: a handler on the real one would hide an unhandled rejection. */
function untilSettled(promise: Loose, label: string, kind?: WorkReport['kind']): Loose {
  if (typeof promise !== 'object' || !promise || getPrototypeOf(promise) !== nativePromise) return promise;
  const end = begin(label, kind);
  return apply(then, promise, [
    (value: unknown) => {
      end();
      return value;
    },
    (error: unknown) => {
      end();
      throw error;
    },
  ]);
}

function trackPromises(label: string, owner: Loose, methods?: string[], kind?: WorkReport['kind']): void {
  for (const name of methods ?? Object.getOwnPropertyNames(owner ?? {})) {
    if (name === 'constructor') continue;
    wrap(owner, name, (native, self, args) => untilSettled(apply(native, self, args), label, kind));
  }
}

function untilEvent(target: EventTarget, label: string, success: string, failure: string): void {
  const end = begin(label);
  listen(target, success, end);
  listen(target, failure, end);
}

function trackCallbacks(label: string, owner: Loose, name: string): void {
  wrap(owner, name, (native, self, args) => {
    let end = () => {};
    for (let index = 0; index < args.length; index++) {
      const callback = args[index];
      if (typeof callback !== 'function') continue;
      args[index] = function (this: unknown, ...given: Loose[]) {
        end();
        return apply(callback, this, given);
      };
    }
    const result = apply(native, self, args);
    end = begin(label);
    return result;
  });
}

function trackPlaying(media: EventTarget): void {
  const end = begin('playing media', 'listener');
  listen(media, 'pause', end);
  listen(media, 'error', end);
}

function trackAnimation(animation: Animation): void {
  const lastsMs = +(animation.effect?.getComputedTiming().endTime ?? 0);
  if (lastsMs < Infinity) begin('an animation', 'listener', lastsMs);
}

/** The inspector finds the media and animations that are in the document. These may not be. */
function trackOutOfSight(): void {
  after(methodsOf('HTMLMediaElement'), 'play', trackPlaying);
  afterSet(methodsOf('HTMLMediaElement'), 'autoplay', (media, args) => args[0] && trackPlaying(media));
  after(methodsOf('Animation'), 'play', trackAnimation);
  after(methodsOf('Element'), 'animate', (_, __, animation) => trackAnimation(animation));
  after(methodsOf('Element'), 'attachShadow', (_, __, root) => {
    if (root.mode === 'closed') begin('a closed shadow root', 'listener');
  });
}

export function trackTasks(): void {
  for (const [label, className, methods] of PROMISING) trackPromises(label, methodsOf(className), methods);
  trackPromises('WebAssembly', page.WebAssembly, [
    'compile',
    'instantiate',
    'compileStreaming',
    'instantiateStreaming',
  ]);
  trackPromises('an image', page, ['createImageBitmap']);
  trackPromises('a permission', page.Notification, ['requestPermission']);
  trackPromises('a lock', methodsOf('LockManager'), undefined, 'listener');
  trackPromises(FETCH_WORK.head, page, ['fetch'], 'listener');
  trackPromises(FETCH_WORK.body, methodsOf('Response'), BODY_READERS, 'read');
  trackPromises('a stream', methodsOf('ReadableStreamDefaultReader'), ['read'], 'read');
  trackPromises('a stream', methodsOf('ReadableStreamBYOBReader'), ['read'], 'read');
  trackPromises('a stream', methodsOf('ReadableStream'), ['pipeTo'], 'read');
  after(page.Atomics, 'waitAsync', (_, __, result) => {
    result.value = untilSettled(result.value, 'Atomics.waitAsync');
  });
  after(page.AbortSignal, 'timeout', (_, args) => begin('an abort timer', 'listener', +args[0]));

  for (const name of ['open', 'deleteDatabase']) {
    after(methodsOf('IDBFactory'), name, (_, __, request) => untilEvent(request, 'IndexedDB', 'success', 'error'));
  }
  after(methodsOf('IDBDatabase'), 'transaction', (_, __, made) => untilEvent(made, 'IndexedDB', 'complete', 'abort'));
  for (const name of ['readAsText', 'readAsDataURL', 'readAsArrayBuffer', 'readAsBinaryString']) {
    after(methodsOf('FileReader'), name, (reader) => untilEvent(reader, 'file work', 'loadend', 'abort'));
  }
  after(methodsOf('SpeechSynthesis'), 'speak', (_, args) => untilEvent(args[0], 'speech', 'end', 'error'));
  trackOutOfSight();
  trackCallbacks('graphics work', methodsOf('HTMLCanvasElement'), 'toBlob');
  trackCallbacks('the position', methodsOf('Geolocation'), 'getCurrentPosition');

  const unreported = (label: string) => () => void begin(label, 'task', UNREPORTED_MS);
  for (const name of ['back', 'forward', 'go']) after(methodsOf('History'), name, unreported('a move in history'));
  after(methodsOf('Document'), 'startViewTransition', unreported('a view transition'));
  after(methodsOf('Blob'), 'stream', unreported('file work'));
  after(page, 'open', unreported('a pop-up'));
  afterNew('CompressionStream', unreported('compression'));
  afterNew('DecompressionStream', unreported('compression'));
}
