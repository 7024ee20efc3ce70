import { describe, expect, test } from 'vitest';
import { html } from '../support/app.js';
import {
  button,
  click,
  expectFailure,
  noErrors,
  reads,
  script,
  setUp,
  type,
  verdicts,
  waitFor,
} from '../support/check.js';

const done = `say('<b id="done">Done</b>')`;
const awaited = { steps: [click('#go'), waitFor('#done')], assertions: [reads('Done'), noErrors] };
const late = (onClick, routes, markup, prepare) => ({
  app: { '/': button(onClick, markup, prepare), ...routes },
  ...awaited,
});
const finished = html('<b id="done">Done</b>');

/** Silence, as a WAV file of one second. */
const SILENCE = `(() => {
  const bytes = new Uint8Array(8044).fill(128);
  bytes.set(Uint8Array.from(atob('UklGRmQfAABXQVZFZm10IBAAAAABAAEAQB8AAEAfAAABAAgAZGF0YUAfAAA='), (one) => one.charCodeAt()));
  return URL.createObjectURL(new Blob([bytes], { type: 'audio/wav' }));
})()`;

verdicts('late work keeps a wait alive', {
  'a timer given as a string': late(`window.finish = () => ${done}; setTimeout('finish()', 900)`),
  'a scheduled task': late(`await scheduler.postTask(() => {}, { delay: 900 }); ${done}`),
  'an abort timer': late(`AbortSignal.timeout(900).onabort = () => ${done}`),
  'a timer of a fresh frame': late(
    `document.body.appendChild(document.createElement('iframe')).contentWindow.setTimeout(() => ${done}, 900)`,
  ),
  'a timer of a frame that never loads': late(
    `const frame = Object.assign(document.createElement('iframe'), { src: '/empty', loading: 'lazy', hidden: true });
     document.body.appendChild(frame).contentWindow.setTimeout(() => ${done}, 900)`,
    { '/empty': { status: 204 } },
  ),
  'a message loop': late(
    `const { port1, port2 } = new MessageChannel(); const end = Date.now() + 900;
     port1.onmessage = () => (Date.now() < end ? port2.postMessage(0) : ${done}); port2.postMessage(0)`,
  ),
  IndexedDB: late(
    `const opening = indexedDB.open('db'); const end = Date.now() + 900;
     opening.onupgradeneeded = () => opening.result.createObjectStore('s');
     opening.onsuccess = () => {
       const store = opening.result.transaction('s').objectStore('s');
       const again = () => { if (Date.now() < end) store.get(1).onsuccess = again; else ${done}; };
       again();
     }`,
  ),
  crypto: late(
    `const key = await crypto.subtle.importKey('raw', new Uint8Array(8), 'PBKDF2', false, ['deriveBits']);
     await crypto.subtle.deriveBits({ name: 'PBKDF2', hash: 'SHA-512', salt: new Uint8Array(8), iterations: 1e6 }, key, 256); ${done}`,
  ),
  'playing audio': late(`const audio = new Audio(${SILENCE}); audio.onended = () => ${done}; audio.play()`),
  'audio that plays by itself, outside the page': late(
    `const audio = (window.kept = new Audio()); audio.autoplay = true; audio.onended = () => ${done}; audio.src = ${SILENCE}`,
  ),
  'a scripted animation': late(`await $('#go').animate({ color: 'red' }, 900).finished; ${done}`),
  'an animation of nothing': late(
    `const a = new Animation(new KeyframeEffect(null, null, 900)); a.onfinish = () => ${done}; a.play()`,
  ),
  'an animation in a closed shadow root': late(
    `const root = $('p').attachShadow({ mode: 'closed' });
     root.innerHTML = '<style>@keyframes a { to { color: red } }</style><i style="animation: a 0.9s">Wait</i>';
     root.lastChild.onanimationend = () => ${done}`,
    {},
    '<p></p>',
  ),
  'the rounds of an endless animation': late(
    `$('#go').style.animation = 'a 0.9s infinite'; $('#go').addEventListener('animationiteration', () => ${done}, { once: true })`,
    {},
    '<style>@keyframes a { to { color: red } }</style>',
  ),
  'a pop-up': late(`onmessage = () => ${done}; open('/popup')`, {
    '/popup': html('Signing in', `setTimeout(() => { opener.postMessage(1); close(); }, 900)`),
  }),
  'a broadcast from another tab': late(
    `(window.kept = new BroadcastChannel('c')).onmessage = () => ${done}; open('/tab', '', 'noopener')`,
    {
      '/tab': html('Tab', `setTimeout(() => new BroadcastChannel('c').postMessage(1), 900)`),
    },
  ),
  'a service worker': late(
    `navigator.serviceWorker.onmessage = () => ${done}; navigator.serviceWorker.register('/sw.js');
     (await navigator.serviceWorker.ready).active.postMessage(1)`,
    { '/sw.js': script('onmessage = ({ source }) => setTimeout(() => source.postMessage(1), 900)') },
  ),
  'a shared worker': late(`(window.kept = new SharedWorker('/w.js')).port.onmessage = () => ${done}`, {
    '/w.js': script('onconnect = ({ ports }) => setTimeout(() => ports[0].postMessage(1), 900)'),
  }),
  'a worker': late(`new Worker('/w.js').onmessage = () => ${done}`, {
    '/w.js': script('setTimeout(() => postMessage(1), 900)'),
  }),
  'a slow picture': late(`Object.assign(new Image(), { src: '/p.svg' }).onload = () => ${done}`, {
    '/p.svg': {
      afterMs: 900,
      headers: { 'content-type': 'image/svg+xml' },
      text: '<svg xmlns="http://www.w3.org/2000/svg"/>',
    },
  }),
  'a Refresh header': late(`location = '/hold'`, {
    '/hold': { text: html('Hold on'), headers: { refresh: '1; url=/end' } },
    '/end': finished,
  }),
  'a script that blocks the page': late(
    `await sleep(50); for (const end = Date.now() + 900; Date.now() < end; ); ${done}`,
  ),
});

const afterTimer = `await new Promise((wake) => later(wake, 600)); ${done}`;
const sabotaged = (sabotage) => late(afterTimer, {}, '', `const later = setTimeout.bind(window); ${sabotage}`);

verdicts('pages that replace built-ins', {
  'timers and clocks': sabotaged(
    'setTimeout = setInterval = requestAnimationFrame = () => 0; Date.now = performance.now = () => 0;',
  ),
  'arrays, JSON and eval': sabotaged(
    `for (const name of ['map', 'filter', 'push', 'includes']) Array.prototype[name] = () => { throw 1; };
     Array.prototype.toJSON = JSON.stringify = JSON.parse = window.eval = () => 'no'; Map = Set = WeakMap = Proxy = null;`,
  ),
  'an addition to every object': sabotaged('Object.prototype.extra = () => 1;'),
  'frozen prototypes': sabotaged('for (const one of [Object, Array, Function, Promise]) Object.freeze(one.prototype);'),
  'a promise library': sabotaged('Promise = class extends Promise {};'),
  'a strict content security policy': {
    app: {
      '/': {
        headers: { 'content-security-policy': "default-src 'self'; require-trusted-types-for 'script'" },
        text: '<!doctype html><button id="go">Go</button><b></b><script src="/app.js"></script>',
      },
      '/app.js': script(
        `go.onclick = () => setTimeout(() => Object.assign(go.nextSibling, { id: 'done', textContent: 'Done' }), 600)`,
      ),
    },
    ...awaited,
  },
});

verdicts('the probe leaves the page as it is', {
  'a rejected fetch stays unhandled': {
    app: { '/': button(`fetch('/gone').then((answer) => answer.json())`), '/gone': 'not JSON' },
    steps: [click('#go')],
    assertions: [noErrors],
    cause: /SyntaxError/,
  },
  ...Object.fromEntries(
    ['', 'allow-same-origin'].map((allowed) => [
      `a frame that forbids scripts, with sandbox="${allowed}"`,
      {
        app: html(
          `<iframe sandbox="${allowed}" srcdoc="<details><summary>More</summary>Total due</details>"></iframe>`,
        ),
        steps: [click('summary', { frame: 'iframe' })],
        assertions: [reads('Total due', { frame: 'iframe' }), noErrors],
      },
    ]),
  ),
  'built-ins look and act as they did': late(
    `class Socket extends WebSocket { own() { return 1; } }
     const socket = new Socket('ws://' + location.host + '/socket');
     const facts = [
       /native code/.test(setTimeout) && /native code/.test(fetch), setTimeout.name === 'setTimeout', fetch.length === 1,
       socket.own() && socket instanceof WebSocket, WebSocket.OPEN === 1, WebSocket.prototype.constructor === WebSocket,
       (await new Promise((wake) => setTimeout(wake, 0, 'given'))) === 'given',
       !Object.keys(window).some((name) => /looksee/i.test(name)),
     ];
     facts.every(Boolean) ? ${done} : say(facts.join())`,
    { '/socket': () => {} },
  ),
});

const spinner = '<style>@keyframes s { to { rotate: 1turn } }</style><p style="animation: s 1s infinite">*</p>';
const endings = {
  'a quiet page': [true, { app: button('') }],
  'a decorative animation': [true, { app: button('', spinner) }],
  'a timer that is due after the deadline': [true, { app: button('setTimeout(() => {}, 60_000)') }],
  'a cancelled timer': [true, { app: button('clearTimeout(setTimeout(() => {}, 1000))') }],
  'a request whose body nobody reads': [true, { app: { '/': button(`fetch('/api')`), '/api': { json: {} } } }],
  'a refusal whose body nobody reads': [
    true,
    { app: { '/': button(`fetch('/api')`), '/api': { status: 500, json: {} } } },
  ],
  'an empty frame': [true, { app: button('', '<iframe></iframe>') }],
  'an idle frame': [true, { app: button('', '<iframe srcdoc="Hello"></iframe>') }],
  'a clock': [false, { app: button('setInterval(() => {}, 100)'), config: { timeout: 1500 } }],
  'an open request': [false, { app: { '/': button(`fetch('/api')`), '/api': () => {} }, config: { timeout: 1500 } }],
  'a timeout on the step': [false, { app: button(''), steps: [waitFor('#done', { timeout: 900 })] }],
  'earlyFailure: false': [false, { app: button(''), config: { timeout: 1500, earlyFailure: false } }],
};

describe.concurrent('a wait in vain', () => {
  for (const [name, [isEarly, given]] of Object.entries(endings)) {
    test(`${isEarly ? 'ends early' : 'runs out'} with ${name}`, async (context) => {
      const result = await (await setUp(context, { ...awaited, ...given })).run();
      expectFailure(result, /Nothing matches #done/);
      expect(result.failures[0].detail).toMatch(isEarly ? /ended early/ : /Waited \d+ ms/);
    });
  }
});

const onLongPage = (markup) => `<div style="height: 150vh"></div>${markup}<div style="height: 150vh"></div>`;
const cover = '<div id="cover" style="position: fixed; inset: 0; background: white"></div>';

verdicts('a covered target on a page that scrolls', {
  'a click ends early': {
    app: html(onLongPage('<button id="go">Go</button>') + cover),
    steps: [click('#go')],
    cause: /covered by div#cover. The page is idle/,
  },
  'typing ends early': {
    app: html(onLongPage('<input>') + cover),
    steps: [type('input', 'a')],
    cause: /covered by div#cover. The page is idle/,
  },
  'scrolling is tried again once the cover has shrunk': {
    app: html(
      onLongPage(`<button id="go" onclick="this.textContent = 'Done'">Go</button>`) + cover,
      `setTimeout(() => { $('#cover').style.bottom = '70vh'; }, 2500)`,
    ),
    steps: [click('#go')],
    assertions: [reads('Done')],
  },
});
