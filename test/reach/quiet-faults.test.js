// Faults whose lines run on some harmless page, and show only where nobody has looked yet.
import { expect, test } from 'vitest';
import { changedSite, edited, page } from '../coverage/support.js';
import { click, open, reads } from '../support/check.js';
import { expectResult, flow } from '../verify/support.js';
import { changedApp, FRAME } from './support.js';

const PANTRY = {
  'frame.js': FRAME,
  'README.md': 'The default login is cook / stir-well.',
  'routes.js': `const [table, jars] = [{}, require('./jars.js')];
const declare = (method) => (path, ...steps) => {
  table[method + ' ' + path] = (request) => steps.reduce((answer, step) => answer ?? step(request), undefined);
};
const router = { get: declare('GET'), post: declare('POST') };
router.get('/', jars.door);
router.post('/enter', jars.enter);
router.get('/shelf', jars.requireLogin, jars.shelf);
router.post('/fill', jars.requireLogin, jars.fill);
router.get('/jar', jars.requireLogin, jars.show);
module.exports = table;`,
  'jars.js': `const jars = [];
const form = (action, inside) => '<form method="post" action="' + action + '">' + inside + '</form>';
const link = ({ title }, at) => '<a href="/jar?at=' + at + '">' + title + '</a>';
exports.requireLogin = ({ session }) => (session.isIn ? undefined : { to: '/' });
exports.door = () => form('/enter', '<input name="user"><input name="word" type="password"><button>Log in</button>');
exports.enter = ({ session, form }) => ({ to: (session.isIn = form.word === 'stir-well') ? '/shelf' : '/' });
exports.shelf = () => {
  const shown = jars.slice(0);
  return '<h1>Shelf</h1>' + shown.map(link).join('') +
    form('/fill', '<input name="title" required><input name="note"><input type="checkbox" name="sealed"><button>Fill</button>');
};
exports.fill = ({ form: { title, note, sealed } }) => {
  if (!title.trim()) return 'A jar needs a title.';
  if (sealed) return 'It is sealed.';
  jars.push({ title, note });
  return { to: '/shelf' };
};
exports.show = ({ query }) => {
  const jar = jars[query.get('at') ?? 0];
  if (query.has('at') && !jar) return { status: 404, html: 'No such jar.' };
  return 'Holds: ' + jar?.note;
};`,
  'server.js': "require('./frame.js')(require('./routes.js'));",
};

function verifyPantry(file, ...edits) {
  const text = edits.reduce((whole, [from, to]) => whole.replace(from, `«${from}¦${to}»`), PANTRY[file]);
  return changedApp({ ...PANTRY, [file]: text }).verify();
}

const toldIn = ({ run }) => run.findings.map(({ code, flow, summary }) => `${code} ${flow}: ${summary}`).join('\n');

test('a route that has moved away from its form fails, though its line ran as the server started', async () => {
  const result = await verifyPantry('routes.js', ["'/fill'", "'/filll'"]);
  expect([result.verdict, toldIn(result)]).toEqual([
    'failed',
    expect.stringMatching(/new_error_page.*POST \/fill .*404/),
  ]);
});

test('a page that has lost its guard is opened signed out', async () => {
  const result = await verifyPantry('routes.js', ['jars.requireLogin, jars.shelf', 'jars.shelf']);
  expect(expectResult(result, 'passed', 'changed')[0].flow).toBe('signed out: /shelf');
});

test('a list that was empty is looked at with an item in it', async () => {
  expectResult(await verifyPantry('jars.js', ['slice(0)', 'slice(1)']), 'passed', ['changed', /Sample text.* gone/]);
});

test('an item that was stored wrongly is opened', async () => {
  const result = await verifyPantry('jars.js', ['push({ title, note })', 'push({ title })']);
  expectResult(result, 'passed', ['changed', /Holds: undefined/]);
});

test('it ticks a box, sends a blank value, and asks for an item that is not there', async () => {
  const edits = [
    ['is sealed', 'is shut'],
    ['needs a title', 'wants a title'],
    ['No such jar', 'No jar'],
  ];
  const told = toldIn(await verifyPantry('jars.js', ...edits));
  for (const one of [/tick the boxes.*shut/, /with blank values.*wants/, /at=999999.*No jar/])
    expect(told).toMatch(one);
});

const served = (routes, config) =>
  changedApp({ 'frame.js': FRAME, 'server.js': `require('./frame.js')({\n${routes}\n});` }, config);

test('a page that both sides refuse is compared, but for its stack trace', async () => {
  const app = served(`'GET /': () => '<a href="/vault">Vault</a> <a href="/lost">Lost</a>',«¦\n\n»
'GET /vault': () => ({ status: 403, html: 'Ask the «porter¦warden».' }),
otherwise: () => ({ status: 404, html: '<pre>' + new Error('Lost').stack + '</pre>' }),`);
  const changes = (await app.verify()).run.findings.filter(({ code }) => code === 'changed');
  expect(changes).toMatchObject([{ flow: '/vault', summary: expect.stringContaining('warden') }]);
});

test('what a path redraws is told, though the page that it starts on differs too', async () => {
  const app =
    served(`'GET /': () => \`<h1>«Lamps¦Lights»</h1><button id="on">Switch</button><p id="bulb" style="margin: 80px">Bulb</p>
<script>on.onclick = () => { bulb.style.color = '«red¦blue»'; };</script>\`,`);
  expect(toldIn(await app.verify())).toMatch(/click button "Switch": Changed: pixels of .*bulb/);
});

test('a form that is sent elsewhere has changed', async () => {
  const app = served(`'GET /': () => '<form method="post" action="/«order¦ordre»"><button>Order</button></form>',`);
  expectResult(await app.verify({ reach: false }), 'passed', ['changed', /form to \/order → form to \/ordre/]);
});

test("a hidden field's value is compared, unless it is a token", async () => {
  const hidden = (name, value) => `<input type="hidden" name="${name}" value="${value}">`;
  const fields =
    hidden('design', '«large¦»') + hidden('_csrf', '«ab¦cd»') + hidden('x', '«f81d4fae7dec11d0¦a76500a0c91e6bf6»');
  const app = served(`'GET /': () => '<form method="post">${fields}<button>Order</button></form>',`);
  expectResult(await app.verify({ reach: false }), 'passed', [
    'changed',
    /^Changed: [^;]*hidden "design": "large" → [^;]*""\.$/,
  ]);
});

test("a template's field that has another name is sent", async () => {
  const app = changedApp({
    'frame.js': FRAME,
    'order.ejs': '<form method="post"><input value="<%= last %>" name="«dish¦course»"><button>Order</button></form>',
    'server.js': `require('./frame.js')({
  'GET /': () => require('node:fs').readFileSync('order.ejs', 'utf8').replace('<%= last %>', ''),
  'POST /': ({ form }) => 'One ' + form.dish.trim(),
});`,
  });
  expectResult(
    await app.verify(),
    'failed',
    ['new_error_page', /POST \/ answered 500/],
    ['changed', /name=dish → name=course/],
  );
});

test('a page beside the flows that lacks its API does not vouch for the change', async () => {
  const flows = [flow('home', [open(), click('h1')], reads('Home'))];
  const routes = `'GET /': () => '<h1>Home</h1><a href="/stock">Stock</a>',
'GET /stock': () => '<script>fetch("http://localhost:47/stock").catch(() => {})</script>' + '«a¦A»'.slice(1),`;
  expect((await served(routes, { flows }).verify()).defects).toMatchObject([{ code: 'app_incomplete' }]);
});

test('once the change has been seen, the search for a branch that nothing leads to ends early', async () => {
  const buttons = Array.from({ length: 30 }, (_, at) => `<button>${'x'.repeat(at + 1)}</button>`).join('');
  const script = "if (location.hash === '#«debug¦trace»') {\n  document.body.remove();\n}";
  const app = changedSite({ 'public/index.html': page(buttons, 'app.js'), 'public/app.js': edited(script) });
  const tries = [];
  app.services.emit = ({ text }) => text?.startsWith('Trying') && tries.push(text);
  expectResult(await app.verify(), 'passed', 'change_not_exercised');
  expect(tries).toHaveLength(12);
});

test('a link in a closed menu that leads elsewhere is told', async () => {
  const menu = '<p>Jars</p><ul hidden><li><a href="/«¦all»?sort=new&key=aB3dE6gH9jK2mN5p">All jars</a></ul>';
  const result = await changedSite({ 'public/index.html': edited(page(menu)) }).verify();
  expect(toldIn(result)).toMatch(/changed \/: .*hidden link "All jars": \/\?sort=new&key → \/all\?sort=new&key\b(?!=)/);
});
