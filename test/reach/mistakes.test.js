// The code that answers a mistake, and what an app does with the items that it has stored.
import { expect, test } from 'vitest';
import { changedApp, FRAME } from './support.js';

const NURSERY = `const plants = new Map();
const tray = [];
let [motto, count] = ['Grow', 0];
const post = (action, inside) => '<form method="post" action="' + action + '">' + inside + '</form>';
const sowing = (words = '') => words + post('/sow', '<input name="title" aria-label="Title"><button>Sow</button>');
function refuseTwin() {
  return 'That plant exists already.';
}
function refuseLock() {
  return 'The two passwords differ.';
}
function water(id) {
  return 'Watered ' + plants.get(id);
}
function emptyTray() {
  return 'The tray is clean.';
}
require('./frame.js')({
  'GET /': () => '<a href="/sow">Sow</a> <a href="/motto">Motto</a> <a href="/tray">Tray</a> <a href="/lock">Lock</a>',
  'GET /sow': () => sowing(),
  'POST /sow': ({ form: { title } }) => {
    if ([...plants.values()].includes(title)) return { status: 409, html: sowing(refuseTwin()) };
    plants.set(String(++count), title);
    return '<p>Sown.</p><a href="/plant?id=' + count + '"><b aria-hidden="true">Go</b></a>';
  },
  'GET /plant': ({ query }) => post('/water?id=' + query.get('id'), '<button>Water</button>'),
  'POST /water': ({ query }) => water(query.get('id')),
  'GET /motto': () => post('/motto', '<input name="motto" aria-label="Motto" value="' + motto + '"><button>Save</button>'),
  'POST /motto': ({ form }) => {
    motto = form.motto;
    return 'Saved.';
  },
  'GET /tray': () => (tray.length ? post('/rinse', '<button>Rinse</button>') : post('/pot', '<button>Pot one</button>')),
  'POST /pot': () => tray.push(1) && 'Potted. <a href="/tray">Tray</a>',
  'POST /rinse': () => emptyTray(tray.splice(0)),
  'GET /lock': () => post('/lock', '<input type="password" name="one"><input type="password" name="other"><button>Lock</button>'),
  'POST /lock': ({ form }) => (form.one === form.other ? 'Locked.' : refuseLock()),
  otherwise: () => ({ status: 404, html: 'Nothing grows here.' }),
});`;

/** What is told of a change that makes all of these edits. */
async function toldOf(...edits) {
  const server = edits.reduce((text, [from, to]) => text.replace(from, `«${from}¦${to}»`), NURSERY);
  const result = await changedApp({ 'frame.js': FRAME, 'server.js': server }).verify();
  expect(result.verdict, JSON.stringify(result)).toBe('passed');
  return result.run.findings
    .filter(({ flow }) => flow)
    .map(({ code, flow, summary }) => `${code} ${flow}: ${summary}`)
    .sort();
}

test('it sends a duplicate, mistypes a password and opens a missing page, and compares the refusals', async () => {
  const told = await toldOf(
    ['exists already', 'exists, sorry'],
    ['differ', 'are unlike'],
    ['Nothing grows', 'Weeds grow'],
  );
  expect(told).toEqual([
    expect.stringMatching(/^changed \/lock → mistype.*unlike/),
    expect.stringMatching(/^changed \/no\/such-page.*Weeds/),
    expect.stringMatching(/^changed \/sow .* do that again.*sorry/),
  ]);
});

test('it looks at what a form or a button has stored, and at an item whose name is taken only once', async () => {
  const told = await toldOf(
    ['motto = form.motto;', 'form.motto.trim();'],
    ['Watered', 'Soaked'],
    ['is clean', 'is rinsed'],
  );
  expect(told).toEqual([
    expect.stringMatching(/^changed \/motto .*Edited text/),
    expect.stringMatching(/^changed \/sow .*Soaked/),
    expect.stringMatching(/^changed \/tray .*rinsed/),
  ]);
});

test('it mistypes a password to see the style of a complaint', async () => {
  const result = await changedApp({
    'frame.js': FRAME,
    'README.md': 'Sign in with the user name `grower` and the password `loam-and-silt`.',
    'look.css': '.flash {\n  background: «pink¦navy»;\n}',
    'server.js': `const door = (words = '') => '<link rel="stylesheet" href="/look.css">' + words + '<form method="post" action="/">' +
  '<label>User <input name="user" required></label><label>Password <input name="word" type="password" required></label><button>Log in</button></form>';
const server = require('./frame.js')({
  'GET /': ({ session }) => (session.isIn ? '<h1>Garden</h1>' : door()),
  'POST /': ({ session, form }) => (session.isIn = form.word === 'loam-and-silt') ? { to: '/' } : door(form.user === 'grower' ? '<p class="flash">Try again.</p>' : ''),
});
const [answer] = server.listeners('request');
server.removeAllListeners('request').on('request', (request, response) =>
  request.url === '/look.css' ? response.setHeader('content-type', 'text/css').end(require('node:fs').readFileSync('look.css')) : answer(request, response));`,
  }).verify();
  const changed = result.findings.filter(({ code }) => code === 'changed');
  expect([result.verdict, changed], JSON.stringify(result)).toMatchObject([
    'passed',
    [{ flow: expect.stringContaining('wrong password') }],
  ]);
});

test('a page is opened with a parameter that only its changed line reads', async () => {
  const page = `<h1>Bed</h1>
<?php if («isset($_GET['error'])¦!isset($_GET['error'])») {
  if (@$_GET['error'] == "dry") { echo '<p>Too dry.</p>'; }
} ?>`;
  const runbook = { serve: { cmd: 'php -S 127.0.0.1:${PORT}' } };
  const result = await changedApp({ 'index.php': '<a href="bed.php">Bed</a>', 'bed.php': page }, { runbook }).verify();
  const changes = result.findings.filter(({ code }) => code === 'changed');
  expect(changes, JSON.stringify(result)).toMatchObject([
    { flow: '/bed.php?error=dry', summary: expect.stringContaining('Too dry') },
  ]);
});

test("a search box that the change has the words of does not crowd out an item's link", async () => {
  const server = `const seeds = [];
const list = (words) => '<form action="/"><input name="q" aria-label="Find"><button class="button">Find</button></form><p>' + words + '</p>';
function packet() {
  return '<a class="button" href="/">Back</a> <p>Sow in «spring¦early spring».</p>';
}
require('./frame.js')({
  'GET /': ({ query }) => list(query) + '<a href="/new">New</a>' + seeds.map((_, id) => '<a href="/update?id=' + id + '">Seed</a>').join(''),
  'GET /new': () => '<form method="post" action="/new"><input name="title" aria-label="Title"><button>Add</button></form>',
  'POST /new': () => seeds.push(1) && { to: '/' },
  otherwise: () => (seeds.length ? [packet][0]() : 'Nothing'),
});`;
  const { findings, run } = await changedApp({ 'frame.js': FRAME, 'server.js': server }).verify();
  expect(findings[0], JSON.stringify(findings)).toMatchObject({
    code: 'changed',
    flow: expect.stringMatching(/click link "Seed"$/),
  });
  expect(run.warnings).toEqual([]);
});

test('a complaint that names no field, and allows only letters, is about the name', async () => {
  const server = `const form = (words = '') => '<p>' + words + '</p><form method="post" action="/"><input name="name" aria-label="Name">' +
  '<input type="password" name="word" aria-label="Password"><button>Join</button></form>';
function welcome() {
  return 'Welcome«¦ to the garden».';
}
require('./frame.js')({
  'GET /': () => form(),
  'POST /': ({ form: { name } }) => (/^[a-z]{3,}$/i.test(name) ? welcome() : form('Only letters and dashes allowed')),
});`;
  const { findings } = await changedApp({ 'frame.js': FRAME, 'server.js': server }).verify();
  expect(findings[0], JSON.stringify(findings)).toMatchObject({
    code: 'changed',
    summary: expect.stringContaining('to the garden'),
  });
});
