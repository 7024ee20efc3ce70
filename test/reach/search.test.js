import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { changedSite, edited, page } from '../coverage/support.js';
import { serveApp } from '../support/app.js';
import { click, open, reads } from '../support/check.js';
import { CONFIG, makeProject } from '../support/project.js';
import { expectResult, flow, twoApps } from '../verify/support.js';
import { tried } from './support.js';

const site = (body, script, more, ...rest) =>
  changedSite({ 'public/index.html': edited(page(body, 'app.js')), 'public/app.js': edited(script), ...more }, ...rest);

function writeLog() {
  const WRITES = path.join(makeProject({ writes: '' }), 'writes');
  return { env: { WRITES }, read: () => fs.readFileSync(WRITES, 'utf8') };
}

test('a button that now throws fails a project with no flows, and its path is saved as a flow', async () => {
  const others = Array.from({ length: 40 }, (_, index) => `<button>${'x'.repeat(index + 1)}</button>`).join('');
  const app = site(`${others}<button id="b">Pay</button>`, 'b.onclick = () => {\n  «Math¦cart».total;\n};');
  const written = '\uFEFF{\r\n  // Mine\r\n  "runbook": {"serve": {"cmd": "node server.js"}}';
  app.write({ [CONFIG]: `${written}\r\n}\r\n` });
  const result = await app.verify({ saveFlow: true });
  const [finding] = expectResult(result, 'failed', ['new_error', /cart is not defined \(app\.js:2\)/]);
  expect(finding).toMatchObject({ flow: '/ → click button "Pay"', hint: expect.stringContaining('--save-flow') });
  expect(result).toMatchObject({ saved_flow: 'pay', coverage: { changed_lines: 1, executed_lines: 1 } });
  const text = fs.readFileSync(path.join(app.cwd, CONFIG), 'utf8');
  expect([text.slice(0, written.length), /[^\r]\n/.test(text)]).toEqual([written, false]);
  const [saved] = JSON.parse(`{${text.slice(written.length + 1)}`).flows;
  expect(saved).toMatchObject({
    id: 'pay',
    mode: 'strict',
    steps: [{ url: '/' }, { action: 'click', selector: '#b' }],
  });

  expectResult(await app.verify(), 'failed', ['console_error', /cart is not defined/]);
  await expect(app.verify({ saveFlow: 'pay' })).rejects.toThrow('already a flow');
});

test('it fills a form, adds an item, and confirms in a dialog', async () => {
  const result = await site(
    `<form><input name="email" type="email" required><button>Add</button></form><ul></ul>
<dialog><button id="yes">Yes</button></dialog><style>#yes { top: «1¦2»px }</style>`,
    `const [form, list, dialog] = ['form', 'ul', 'dialog'].map((tag) => document.querySelector(tag));
form.onsubmit = (event) => {
  event.preventDefault();
  list.innerHTML = '<li>' + form.email.value + ' <button>Remove</button></li>';
  list.querySelector('button').onclick = () => dialog.showModal();
};
yes.onclick = () => {
  dialog.close();
  list.textContent = '«Nobody¦No one»';
};`,
  ).verify();
  expectResult(result, 'passed', ['changed', /"Nobody" → "No one"/]);
  expect(tried(result).at(-1)).toMatch(/ → click button "Remove" → click button "Yes"$/);
});

const SOMEBODYS_DATA = { runbook: { env: { DB_HOST: 'db.example.com' } } };

test('nothing that could write is sent, no other site is opened, and none of it is blamed on the app', async () => {
  const log = writeLog();
  const visits = [];
  const other = await serveApp({ '/': (request, response) => response.end(String(visits.push(request.method))) });
  const result = await site(
    `<button id="a">Send</button> <button id="b">Leave</button> <button id="c">Bounce</button>
<form method="post" action="/api/form"><button id="d">Post</button></form>`,
    `const socket = new WebSocket('ws://' + location.host + '/live');
a.onclick = async () => {
  «¦navigator.sendBeacon('/api/beacon'); socket.send('hello'); window.open('${other.url}');»
  «¦const request = new XMLHttpRequest(); request.open('PUT', '/api/xhr'); request.onerror = () => oops; request.send();»
  «¦new Worker('/worker.js'); navigator.serviceWorker.register('/worker.js').then((made) => made.update());»
  «¦fetch('${other.url}', { method: 'POST', keepalive: true });»
  «¦const answer = await fetch('/api/fetch', { method: 'DELETE' });»
  «¦document.title = (await answer.json()).title;»
};
b.onclick = () => { location.href = '${other.url}?«1¦2»'; };
c.onclick = () => { location.href = '/api/away?«1¦2»'; };
d.onclick = () => { window.sent = «1¦2»; };`,
    {
      'public/worker.js':
        "fetch('/api/worker', { method: 'POST' }); new WebSocket('ws://' + location.host).onopen = ({ target }) => target.send('x');",
      'api.js': `module.exports = (_, response) => response.writeHead(302, { location: '${other.url}' }).end();`,
    },
    SOMEBODYS_DATA,
    log.env,
  ).verify();
  expectResult(
    result,
    'unverified',
    ['changed', /attempt to send "POST \/api\/beacon"/],
    ['change_not_exercised', /app\.js:4-5, 8\..*held back/],
  );
  expect(result.defects).toMatchObject([
    {
      code: 'change_unseen',
      message: expect.stringMatching(/app\.js:.*held back/),
      hint: expect.stringContaining('disposable'),
    },
  ]);
  for (const name of ['Send', 'Leave', 'Bounce', 'Post']) expect(tried(result).join()).toContain(name);
  expect([log.read(), visits]).toEqual(['', []]);
});

const SAVING = [
  '<button id="a">Save</button>',
  "a.onclick = () => { fetch('/api/save', { method: 'POST' }); «¦missing();» };",
];

test('a write that ends both servers is held back from then on, and an error beside it still fails the run', async () => {
  expectResult(await site(...SAVING).verify(), 'failed', ['new_error', /missing is not defined/]);
});

test('on its own data the search writes unasked, but not to where the app redirects a write', async () => {
  const [log, visits] = [writeLog(), []];
  const other = await serveApp({ '/': (request, response) => response.end(String(visits.push(request.method))) });
  const api = `module.exports = (_, response) => response.writeHead(307, { location: '${other.url}' }).end();`;
  const script = "a.onclick = () => { fetch('/api/save', { method: 'POST' }); window.saved = «1¦2»; };";
  expectResult(await site(SAVING[0], script, { 'api.js': api }, {}, log.env).verify(), 'passed');
  expect([log.read(), visits]).toEqual(['POST /api/save\n', []]);
});

test('a disposable app is written to, so its server is reached', async () => {
  const log = writeLog();
  const api = edited('module.exports = (_, response) => {\n  response.writeHead(«200¦500»).end();\n};');
  const app = site(SAVING[0], edited(SAVING[1])(false), { 'api.js': api }, { runbook: { disposable: true } }, log.env);
  const result = await app.verify();
  expectResult(result, 'failed', ['new_failed_request', /POST \/api\/save.*500/]);
  expect([log.read(), result.coverage.executed_lines]).toEqual([expect.stringContaining('POST /api/save'), 1]);
});

test('a search goes on from a flow that logs in to a disposable app', async () => {
  const flows = [flow('login', [open(), click('#a')], reads('Refund'))];
  const result = await site(
    '<button id="a">Log in</button> <p hidden><button id="b">Refund</button></p>',
    `const show = () => { b.parentNode.hidden = !sessionStorage.user; };
a.onclick = () => fetch('/api/login', { method: 'POST' }).then(() => { sessionStorage.user = 1; show(); });
b.onclick = () => { «Math¦cart».total; };
show();`,
    { 'api.js': 'module.exports = (_, response) => response.end();' },
    { flows, runbook: { disposable: true } },
  ).verify();
  expectResult(result, 'failed', ['new_error', /cart is not defined/]);
  expect(tried(result)).toEqual(['login → click button "Refund"']);
});

test('an old error is no failure, under a new name either, nor is a new control', async () => {
  const result = await site(
    '<button id="a">Old</button> <p><button id="«b¦c»">«Print¦Export»</button></p> «¦<button id="n">New</button>»',
    `a.onclick = () => { window.x = «1¦2»; broken(); };
«b¦c».onclick = () => { window.x = «1¦2»; alsoBroken(); };
«¦n.onclick = () => { n.textContent = 'Pressed'; };»`,
  ).verify();
  expect([result.verdict, result.coverage.unexercised, tried(result).length], JSON.stringify(result)).toEqual([
    'passed',
    [],
    3,
  ]);
  expect(result.run.findings.filter(({ code }) => code === 'preexisting_error')).toHaveLength(2);
});

test("a new form is not blamed for the server's having nothing under a made-up value", async () => {
  const result = await site(
    '«¦<form><input name="order"><button>Find</button></form>»',
    "«¦document.forms[0].onsubmit = ({ target }) => !fetch('/orders/' + target.order.value);»",
  ).verify();
  expectResult(result, 'passed', 'changed');
  expect([tried(result).length, result.coverage.unexercised]).toEqual([1, []]);
});

test('given addresses are acted on only when told to', async () => {
  const apps = await twoApps('<button onclick="void 0">Pay</button>', '<button onclick="pay()">Pay</button>');
  expectResult(await apps.verify(), 'passed');
  await expect(apps.verify({ saveFlow: 'pay' })).rejects.toThrow('none will be');
  expectResult(await apps.verify({ reach: true }), 'failed', ['new_error', /pay is not defined/]);
});
