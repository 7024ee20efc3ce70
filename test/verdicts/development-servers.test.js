import { createHash } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { html } from '../support/app.js';
import {
  button,
  click,
  expectFailure,
  expectPass,
  noErrors,
  reads,
  script,
  setUp,
  verdicts,
  waitFor,
} from '../support/check.js';

const HANDSHAKE_KEY = '258EAFA5-E914-47DA-95CA-C5AB0DC85B11';
const TOOLS = '/_next/static/chunks/next-devtools.js';

/** Accepts every WebSocket, and then says nothing. */
function acceptSockets(server, { onTestFinished }) {
  const accepted = [];
  server.on('upgrade', ({ headers }, socket) => {
    const protocol = headers['sec-websocket-protocol'];
    const digest = createHash('sha1').update(`${headers['sec-websocket-key']}${HANDSHAKE_KEY}`).digest('base64');
    const lines = ['HTTP/1.1 101 OK', 'Upgrade: websocket', 'Connection: Upgrade', `Sec-WebSocket-Accept: ${digest}`];
    if (protocol) lines.push(`Sec-WebSocket-Protocol: ${protocol}`);
    accepted.push(socket.on('error', () => {}));
    socket.write(`${lines.join('\r\n')}\r\n\r\n`);
  });
  onTestFinished(() => {
    for (const socket of accepted) socket.destroy();
  });
  return accepted;
}

const connect = (path, protocol = '') =>
  `const socket = new WebSocket('ws://' + location.host + '${path}', ${protocol ? `'${protocol}'` : '[]'});`;
const keepAlive = `setInterval(() => socket.readyState === 1 && socket.send('{"type":"ping"}'), 1000);`;
const portal = (markup) =>
  `document.body.appendChild(document.createElement('nextjs-portal')).attachShadow({ mode: 'open' }).innerHTML = '${markup}';`;
const fading = portal('<style>@keyframes a { to { color: red } }</style><i style="animation: a 3s">N</i>');
const nextPage = (onClick, setUpPage = '') => ({
  '/': button(onClick, `<script src="${TOOLS}"></script>`, connect('/_next/hmr') + setUpPage),
  [TOOLS]: script('function toolsLater(work, ms) { setTimeout(work, ms); }'),
});

const waits = {
  "Vite's socket and its keep-alive": [true, button('', '', connect('/', 'vite-hmr') + keepAlive)],
  "Next's socket": [true, nextPage('')],
  "the app's own socket": [false, button('', '', connect('/chat'))],
  "the app's own socket beside Vite's": [false, button(connect('/chat'), '', connect('/', 'vite-hmr'))],
  "a timer of Next's tools": [true, nextPage('(function again() { toolsLater(again, 1000); })()')],
};

describe.concurrent('a wait in vain', () => {
  for (const [name, [isEarly, app]] of Object.entries(waits)) {
    test(`${isEarly ? 'ends early' : 'runs out'} with ${name}`, async (context) => {
      const given = { app, steps: [click('#go'), waitFor('#done')], config: { timeout: isEarly ? 15_000 : 4000 } };
      const { server, run } = await setUp(context, given);
      const accepted = acceptSockets(server, context);
      expectFailure(await run(), isEarly ? /#done. The page is idle/ : /#done. Waited \d+ ms/);
      expect(accepted).not.toEqual([]);
    });
  }
});

describe.concurrent("Next's tools", () => {
  const check = async (context, app, assertions) => {
    const { server, run } = await setUp(context, { app, steps: [click('#go')], assertions });
    acceptSockets(server, context);
    return run();
  };

  test('do not hold a flow until their animation ends', async (context) => {
    const slowly = fading.replace('a 3s', 'a 12s');
    const mark = `$('nextjs-portal').shadowRoot.lastChild.onanimationend = () => say('Waited')`;
    const result = await check(context, nextPage(slowly + mark), [reads('Waited')]);
    expectFailure(result, /ended early/);
  });

  test("do not end a wait while the app's own timer goes on", async (context) => {
    const app = nextPage(
      `(function again(left) { left ? setTimeout(again, 1000, left - 1) : say('<p id=done>Done'); })(3)`,
    );
    const { server, run } = await setUp(context, { app, steps: [click('#go'), waitFor('#done')] });
    acceptSockets(server, context);
    expectPass(await run());
  });

  test('are waited for after an error', async (context) => {
    const screen = portal('<p data-nextjs-dialog>Runtime Error</p>');
    const app = nextPage(`console.error('Broken'); toolsLater(() => { ${screen} }, 900)`);
    expectFailure(await check(context, app, [reads('Go')]), /error screen: Runtime Error/);
  });

  test("name a build error once, without the bundler's stack or the excerpt", async (context) => {
    const message = 'Module not found: ./prices is missing';
    const screen = portal(`<p data-nextjs-dialog>${message} ./app/page.tsx (3:1) 2 | import a; > 3 | import b;</p>`);
    const stack = 'Error\\n    at build (file:///srv/node_modules/next/bundler.js:9:1)';
    const app = nextPage(`${screen} throw Object.assign(new Error('page.tsx\\n${message}'), { stack: '${stack}' })`);
    const result = await check(context, app, [reads('Price')]);
    expectFailure(result, /error screen: Module not found.*page\.tsx \(3:1\)"/);
    expect(JSON.stringify(result.failures)).not.toMatch(/bundler\.js|import/);
  });
});

const serverFrame = 'about://React/Server/file:///srv/.next/%255Broot%255D.js?7';
const serverMap = { version: 3, sources: ['app/about/page.tsx'], names: [], mappings: 'AAIA' };

verdicts('errors of server components', {
  'the place comes from the map that Next holds': {
    app: {
      '/': html(
        `<h1>About</h1><script src="${TOOLS}"></script>`,
        `eval('JSON.parse("{")\\n//# sourceURL=${serverFrame}')`,
      ),
      [TOOLS]: script(''),
      '/__nextjs_source-map': ({ url }, response) => {
        const isKnown = new URL(url, 'http://app').searchParams.get('filename') === 'file:///srv/.next/%5Broot%5D.js';
        response.end(isKnown ? JSON.stringify(serverMap) : '');
      },
    },
    assertions: [noErrors],
    cause: /SyntaxError.*\(app\/about\/page\.tsx:5\)/,
  },
});

describe.concurrent('a message to a socket', () => {
  const SOCKET_IO = '/socket.io/?EIO=4&transport=websocket';
  const cases = [
    ["Socket.IO's pong", SOCKET_IO, '3', false],
    ["Socket.IO's event", SOCKET_IO, '42["save"]', true],
    ['the same digit on another socket', '/game', '3', true],
  ];
  for (const [name, path, message, isAwaited] of cases) {
    test(`${isAwaited ? 'is' : 'is not'} owed an answer: ${name}`, async (context) => {
      const app = button(
        `socket.send('${message}'); say('Sent')`,
        '',
        `${connect(path)} socket.onopen = () => say('Open'); socket.onmessage = () => say('Refused')`,
      );
      const steps = [{ action: 'wait_for_selector', text: 'Open' }, click('#go')];
      const config = { settleTimeout: 60_000 };
      const { server, run } = await setUp(context, {
        app,
        steps,
        config,
        assertions: [reads('Sent', { timeout: 500 })],
      });
      const accepted = acceptSockets(server, context);
      // Only a run that waits for the answer gets it: a frame with the text "no".
      const answerLater = () =>
        setTimeout(() => accepted[0].write('\x81\x02no', 'latin1'), isAwaited ? 1000 : 30_000).unref();
      server.on('upgrade', (_, socket) => socket.once('data', answerLater));
      expect((await run()).passed).toBe(!isAwaited);
    });
  }
});
