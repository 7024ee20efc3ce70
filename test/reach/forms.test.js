import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { changedSite, edited, page } from '../coverage/support.js';
import { scriptedModel } from '../support/model.js';
import { expectResult } from '../verify/support.js';
import { changedApp, FRAME, tried } from './support.js';

const site = (body, script, ...rest) =>
  changedSite({ 'public/index.html': page(body, 'app.js'), 'public/app.js': edited(script) }, ...rest);

const MOORINGS = `const boats = [];
const form = (words = '') => '<p>' + words + '</p><form method="post"><input name="mark" aria-label="Mark" pattern="M[0-9]{3}" required>' +
  '<input name="since" type="date" aria-label="Since" required><input name="length" aria-label="Length"><button>Moor</button></form>';
function cast(at) {
  boats.«splice¦remove»(at, 1);
}
require('./frame.js')({
  'GET /': () => '<a href="/add">Add</a> <a href="/boats">Boats</a>',
  'GET /add': () => form(),
  'POST /add': ({ form: boat }) => {
    if (!(boat.length >= 7)) return { status: 422, html: form('Length must be at least 7.') };
    boats.push(boat);
    return '<p>Moored.</p><a href="/boats">Boats</a>';
  },
  'GET /boats': () => '<h1>Boats</h1>' + boats.map(({ mark }, at) => '<form method="post" action="/cast?at=' + at + '">' + mark + '<button>Cast off</button></form>').join(''),
  'POST /cast': ({ query }) => { cast(query.get('at')); return { to: '/boats' }; },
});`;

test('it makes an item that the form accepts, acts on it elsewhere, and goes straight there the next time', async () => {
  const app = changedApp({ 'frame.js': FRAME, 'server.js': MOORINGS });
  const first = await app.verify();
  expectResult(first, 'failed', ['new_error_page', /boats\.remove is not a function/]);
  const [known] = JSON.parse(fs.readFileSync(path.join(app.cwd, '.looksee/paths.json'), 'utf8')).paths;
  expect(known).toMatchObject({ label: tried(first).at(-1), entered: ['server.js cast'] });

  const tries = [];
  app.services.emit = ({ text }) => text?.startsWith('Trying') && tries.push(text);
  expect((await app.verify()).verdict).toBe('failed');
  expect(tries).toEqual([`Trying ${known.label}`]);
});

test('it presses a row whose clicks the document hears', async () => {
  const script = `function show(row) {
  row.«title¦titles».trim();
}
document.addEventListener('click', (event) => event.target.closest('.tide') && show(event.target));`;
  expectResult(await site('<p>Today</p><div class="tide">High water</div>', script).verify(), 'failed', 'new_error');
});

test('it follows a link that is only an icon whose font has not loaded', async () => {
  const server = `function edit() {
  return '«Rename¦Retitle»';
}
const id = require('node:crypto').randomUUID();
const hasId = ({ query }) => query.get('id') === id;
require('./frame.js')({
  'GET /': () => '<p>Notes</p><a href="/start?id=' + id + '&amp;save"><i class="icon"></i></a>',
  'GET /start': (request) => (hasId(request) ? edit() : { status: 404, html: 'No such note' }),
});`;
  const result = await changedApp({ 'frame.js': FRAME, 'server.js': server }).verify();
  expectResult(result, 'passed', ['changed', /Retitle/]);
});

test('it drags a card to where it can be dropped', async () => {
  const script = `done.addEventListener('dragover', (event) => event.preventDefault());
done.addEventListener('drop', () => {
  done.textContent = '«Finished¦Shipped»';
});`;
  const result = await site('<p draggable="true">Paint</p><div id="done">Done</div>', script).verify();
  expectResult(result, 'passed', ['changed', /Shipped/]);
});

test('it opens a route that only the source leads to', async () => {
  const server = `function tally() {
  return '«Twelve¦Thirteen» hives';
}
require('./frame.js')({
  'GET /': () => '<h1>Home</h1>',
  'GET /reports/tally': () => tally(),
});`;
  expectResult(await changedApp({ 'frame.js': FRAME, 'server.js': server }).verify(), 'passed', [
    'changed',
    /Thirteen/,
  ]);
});

test('a model that the user has named is asked only for what the search left unseen', async (context) => {
  const answers = [
    { action: 'type', selector: '#word', value: 'mellon' },
    { action: 'fail', selector: '', value: '' },
  ];
  const model = await scriptedModel(context, [{ answer: () => ({ reason: '', assertions: [], ...answers.shift() }) }]);
  const script = `function enter() {
  document.body.append('«Hall¦Cellar»');
}
word.oninput = () => word.value === 'mellon' && enter();`;
  const result = await site('<input id="word" aria-label="Word">', script, {}, model.env).verify();
  expectResult(result, 'passed', ['changed', /Cellar/]);
  expect([tried(result).at(-1), answers]).toEqual(['/ → as a model chose', []]);
});

test('two buttons with one name are both pressed', async () => {
  const result = await changedApp({
    'frame.js': FRAME,
    'server.js': `require('./frame.js')({
  'GET /': () => '<p>Welcome <button onclick="this.parentNode.remove()">×</button></p><form method="post" action="/drop"><button>×</button></form>',
  'POST /drop': () => {
    return «'Dropped'¦missing.word»;
  },
});`,
  }).verify();
  expectResult(result, 'failed', ['new_error_page', /POST \/drop answered 500/]);
});

test('it completes a form whose selects, box and editor are drawn by a script', async () => {
  const select = (name, ...options) =>
    `<div role="combobox" aria-label="${name}" tabindex="0">…</div><ul hidden>${options.map((one) => `<li role="option">${one}</li>`).join('')}</ul>`;
  const body =
    `<form>${select('Sail', 'Jib', 'Main')}${select('Cloth', 'Flax', 'Nylon')}<div><div><div><div contenteditable aria-label="Notes"> </div></div></div></div>
<button type="button" role="checkbox" aria-checked="false">I agree</button><button>Order</button></form>`.replace(
      '> </',
      '></',
    );
  const script = `const all = (selector) => [...document.querySelectorAll(selector)];
for (const box of all('[role=combobox]')) box.onclick = () => { box.nextSibling.hidden = false; };
for (const one of all('li')) one.onclick = () => {
  one.parentNode.hidden = true;
  one.parentNode.previousSibling.textContent = one.textContent;
};
all('[role=checkbox]')[0].onclick = ({ target }) => { target.ariaChecked = 'true'; };
function thank() {
  document.body.textContent = 'Ready in «May¦June»';
}
document.forms[0].onsubmit = (event) => {
  event.preventDefault();
  const isWhole = !document.body.textContent.includes('…') && all('[contenteditable]')[0].textContent;
  if (isWhole && all('[aria-checked=true]').length) thank();
};`;
  expectResult(await site(body, script).verify(), 'passed', ['changed', /June/]);
});

test('a row whose event has been misspelt is pressed, since the base still hears it', async () => {
  const script = `document.querySelector('div').addEventListener('«click¦clik»', () => {
  document.querySelector('p').textContent = 'Ebbing';
});`;
  expectResult(
    await site('<p>Today</p><div>High water</div>', script).verify(),
    'unverified',
    ['changed', /Ebbing/],
    'change_not_exercised',
  );
});
