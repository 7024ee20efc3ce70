// What counts as seen, and what is no part of the app, without a browser.
import { describe, expect, test } from 'vitest';
import { changedFile } from '../../src/compare/coverage/changed-file.ts';
import { CoverageLedger } from '../../src/compare/coverage/ledger.ts';
import { AppParts } from '../../src/compare/seen/app-parts.ts';
import { decideWhatWasSeen } from '../../src/compare/seen/what-was-seen.ts';
import { edited, runScript } from './support.js';

/** Each file is a text in which `«old¦new»` is what the change edits. `runs` are the scripts that are run. */
async function look(
  files,
  { runs = [], answers = [], screens = [], events = [], moved = [], routes = ['/'], cmd = 'npm start' } = {},
) {
  const versions = Object.entries(files).map(([file, text]) => ({
    file,
    before: edited(text)(false),
    after: edited(text)(true),
  }));
  const tree = new Map(versions.map(({ file, after }) => [file, after]));
  const ledger = new CoverageLedger(
    versions.flatMap((one) => changedFile(one) ?? []),
    () => true,
  );
  for (const file of runs) await runScript(ledger, { url: `http://app.test/${file}`, text: tree.get(file) });
  for (const text of answers) ledger.fetched({ url: 'http://app.test/page', text });
  for (const text of screens) ledger.shown(text);
  for (const event of events) ledger.triggered(...event);
  const parts = new AppParts(tree, { serve: { cmd } });
  const seen = decideWhatWasSeen(ledger, {
    parts,
    differences: [{ routes, moved }],
    editsPictures: false,
    editsData: false,
    baseScreens: [],
  });
  return {
    unseen: seen.files.flatMap(({ file, unseen }) => (unseen ? [file, ...unseen.names].join(' ') : [])),
    outside: seen.outside.map(({ file }) => file),
  };
}
const unseen = async (...given) => (await look(...given)).unseen;
const text = (before, after) => ({ kind: 'text', step: 1, before, after });

describe('code that is measured', () => {
  const inScript = (code) => unseen({ 'app.js': code }, { runs: ['app.js'] });

  test.each([
    ['a branch', "on('load', () => { if (on.length > 5) on(«1¦2»); });"],
    ['a catch', "on('load', () => { try { on(); } catch { on(«1¦2»); } });"],
    ['the rest of a plain function', 'function sum(all) { if (!all) return 0; return on(«1¦2»); }\nsum();'],
    ['a refusal', "on('load', (req = { user: 1 }) => { if (!req.user) on(«1¦2»); });"],
  ])('%s that was not taken is no more than a note', async (_, code) => expect(await inScript(code)).toEqual([]));

  test.each([
    ['a function', "function refund() { on(«1¦2»); }\non('click', refund);", 'app.js refund'],
    ['a branch of one', "on('/pay', () => { if (on) on(«1¦2»); });", 'app.js "/pay"'],
    ['a route that is a branch', "(function serve(url) { if (url === '/admin') on(«1¦2»); })('/');", 'app.js serve'],
    [
      'a route that is a case',
      "(function serve(url) { switch (url) { case '/a': on(«1¦2»); } })('/');",
      'app.js serve',
    ],
    ['a handler past its guard', '(function loans(req) { if (!req.ok) return;\non(«1¦2»); })({});', 'app.js loans'],
    [
      'a branch past a guard',
      '(function loans(req) { if (!req.ok) return;\nif (on) on(«1¦2»); })({});',
      'app.js loans',
    ],
    ['what a sign-in guards', '(function home(req) { if (req.user) { on(«1¦2»); } })({});', 'app.js home'],
    [
      'what waits for an answer',
      '(async function save() { await new Promise(() => {});\non(«1¦2»); })();',
      'app.js save',
    ],
    ['a function that is picked by name', 'const all = { refund() { on(«1¦2»); } };\non(all);', 'app.js refund'],
    ['a function that lost its name', "function «pay¦paid»() { on(); }\non('click', () => pay());", 'app.js paid'],
  ])('%s that was never entered is unseen', async (_, code, told) => expect(await inScript(code)).toEqual([told]));

  test('a function that nothing calls is listed', async () => {
    const files = { 'app.js': 'function old() { on(«1¦2»); }\nconst older = () => on(«1¦2»);\non();' };
    expect(await look(files, { runs: ['app.js'] })).toEqual({ unseen: [], outside: ['app.js', 'app.js'] });
    const called = { ...files, 'views/a.ejs': '<a onclick="old()">' };
    expect(await unseen(called, { runs: ['app.js'] })).toEqual(['app.js old']);
  });
});

describe('code that cannot be measured', () => {
  const home = '<h1>«Hello¦Welcome back», <%= name %></h1>';
  const shop = `import flask

@app.route("/")
def home():
    return str(price(«1¦2»))

@app.post("/refund")
def refund():
    return orders.«pop¦popp»()
`;

  test('wording in an answer speaks for its own file only', async () => {
    const files = { 'views/home.ejs': home, 'views/admin.ejs': '<h1>«Users¦All members»</h1>' };
    const seen = { answers: ['<h1>Welcome back, Ann</h1>'], moved: [text('Hello, Ann', 'Welcome back, Ann')] };
    expect(await unseen(files, seen)).toEqual(['views/admin.ejs']);
    expect(await unseen(files)).toEqual(['views/home.ejs', 'views/admin.ejs']);
  });

  test('the same new wording in two templates is told apart by what is around it', async () => {
    const files = { 'views/a.twig': '<p>Ferns: «Buy¦Order now»</p>', 'views/b.twig': '<p>Pots: «Buy¦Order now»</p>' };
    const seen = { answers: ['<p>Ferns: Order now</p>'], moved: [text('Ferns: Buy', 'Ferns: Order now')] };
    expect(await unseen(files, seen)).toEqual(['views/b.twig']);
  });

  test('wording that another file has always had proves nothing', async () => {
    const files = { 'views/a.ejs': '<%= a %>«Enter¦Sign in here»<%= b %>', 'views/b.ejs': '<a>Sign in here</a>' };
    expect(await unseen(files, { answers: ['<a>Sign in here</a>'] })).toEqual(['views/a.ejs']);
  });

  test('wording in a script of the page, or beside a handler, does not show that the code ran', async () => {
    const page = '<p>«Old¦Newer» {{ a }}</p>\n<script>on("x", () => say({{ b }}, "«Old¦Much newer»"))</script>';
    const answers = ['<p>Newer 1</p><script>on("x", () => say(2, "Much newer"))</script>'];
    expect(await unseen({ 'templates/a.html': page }, { answers })).toEqual(['templates/a.html "x"']);
  });

  test('nor does that of a handler which follows a hole in its tag', async () => {
    const page = '<input value="<%= jar.title %>" onkeyup="«event¦evnt».preventDefault()">';
    const answers = ['<input value="Plums" onkeyup="evnt.preventDefault()">'];
    expect(await unseen({ 'views/a.ejs': page }, { answers })).toEqual(['views/a.ejs']);
  });

  test.each([
    ['{% url «"home"¦"start"» %}', []],
    ['{% if «user¦user.id» %}', ['templates/a.html']],
  ])('the text after %s shows that it was rendered only if it cannot decide that', async (tag, files) => {
    const page = `<a href="${tag}">Back to the potting shed</a>`;
    const answers = ['<a href="/">Back to the potting shed</a>'];
    expect(await unseen({ 'templates/a.html': page }, { answers })).toEqual(files);
  });

  test('wording that is gone from the screen counts', async () => {
    const files = { 'views/a.pug': 'h1 Shop\n«p Closed on Sundays\n¦»p= hours' };
    expect(await unseen(files, { moved: [text('Closed on Sundays')] })).toEqual([]);
  });

  test.each([
    ['a.go', 'func total() int {\n\treturn «sum¦sum * rate»\n}\n\nfunc main() { total() }', 'a.go total'],
    ['app/a.rb', 'class A\n  def total\n    «sum¦sum * rate»\n  end\nend', 'app/a.rb total'],
    ['a.php', '<?php\nfunction total()\n{\n    return «$sum¦$sum * $rate»;\n}\necho total();', 'a.php total'],
  ])('a difference counts for the only edit, in %s, unless it is a clock', async (file, code, told) => {
    expect(await unseen({ [file]: code }, { moved: [text('Total: 5', 'Total: 6')] })).toEqual([]);
    expect(await unseen({ [file]: code }, { moved: [text('Up since 10:01', 'Up since 10:02')] })).toEqual([told]);
  });

  test('a difference does not vouch for another handler', async () => {
    expect(await unseen({ 'app.py': shop }, { moved: [text('10', '20')] })).toEqual(['app.py refund']);
    const reworded = { 'app.py': shop.replace('«1¦2»', '1'), 'templates/home.ejs': home };
    const seen = { answers: ['<h1>Welcome back, Ann</h1>'], moved: [text('Hello, Ann', 'Welcome back, Ann')] };
    expect(await unseen(reworded, seen)).toEqual(['app.py refund']);
  });

  test('a link to a handler, or other seed data, does not vouch for it', async () => {
    const files = { 'app.py': shop.replace('«1¦2»', '1') };
    const link = { 'templates/a.html': `«¦<a href="{{ url_for('refund') }}">Money back</a>»` };
    expect(await unseen({ ...files, ...link }, { answers: ['<a href="/refund">Money back</a>'] })).toEqual([
      'app.py refund',
    ]);
    expect(await unseen({ ...files, 'seed.sql': 'SELECT «5¦6»' }, { moved: [text('10', '12')] })).toEqual([
      'app.py refund',
    ]);
  });

  test('in one PHP file, new wording does not vouch for a handler further down', async () => {
    const page = '<h1>«Files¦Your documents»</h1>\n\n<?php\nif ($_POST) {\n  «unlink¦unlnk»($file);\n}\n';
    const seen = { answers: ['<h1>Your documents</h1>'], moved: [text('Files', 'Your documents')] };
    expect(await unseen({ 'index.php': page }, seen)).toEqual(['index.php']);
  });

  test('a view, its new helper and its template are seen together', async () => {
    const files = {
      'app.py': `«¦import math

def worth_of(cart):
    return math.fsum(cart)

»@app.route("/")
def home():
    return render("cart.html"«¦, worth=worth_of(cart)»)
`,
      'templates/cart.html': '<h1>Cart</h1>\n«¦<p>In your basket: {{ worth }}</p>\n»',
    };
    const seen = {
      answers: ['<h1>Cart</h1><p>In your basket: 12</p>'],
      moved: [text(undefined, 'In your basket: 12')],
    };
    expect(await unseen(files, seen)).toEqual([]);
  });
});

describe('what is no part of the app', () => {
  const EDIT = 'f(«1¦2»)';
  const manifest = (more) =>
    JSON.stringify({ scripts: { start: 'node main.js', report: 'node scripts/report.js' }, ...more });
  const around = (main = '', more = {}) => ({ 'package.json': manifest(), 'main.js': main, ...more });

  test.each([
    ['scripts/report.js', around("fetch('/scripts'); require('./report');")],
    ['jobs/nightly.py', around()],
    ['lib/old.js', around('', { 'lib/old.test.js': "require('./old.js')", 'lib/older.js': "require('./old')" })],
    ['src/cart.test.ts', around("import './src/cart'")],
    ['tests/helper.js', around("if (mode === 'test') require('./helper')")],
    ['spec/cart_spec.rb', around()],
    ['.github/workflows/ci.yml', around()],
    ['docker-compose.yml', around()],
    ['deploy.sh', around()],
    ['README.md', around('// See README.md')],
    ['docs/guide.md', around("app.use('/docs', swagger)")],
    ['packages/cli/index.js', around('', { 'packages/cli/package.json': '{"name":"cli"}' })],
    ['../admin/src/index.js', around('', { '../admin/package.json': '{"name":"admin"}' })],
  ])('%s is listed', async (file, files) =>
    expect(await look({ ...files, [file]: EDIT })).toEqual({ unseen: [], outside: [file] }),
  );

  test.each([
    ['lib/lazy.js', around("button.onclick = () => import('./lib/lazy.js')")],
    ['lib/deep/index.ts', around("import('./lib/lazy')", { 'lib/lazy.ts': "export * from './deep'" })],
    ['lib/refund.js', around("require('./lib/' + name)")],
    ['src/screens/Pay.vue', around("import('./src/router')", { 'src/router.js': "import.meta.glob('./screens/*')" })],
    ['pages/admin.tsx', around()],
    ['app/test/page.tsx', around()],
    ['src/routes/jobs/+page.svelte', around()],
    ['middleware.ts', around()],
    ['components/Pay.vue', around('', { 'package.json': manifest({ dependencies: { nuxt: '4' } }) })],
    ['scripts/pay.js', around('', { 'admin.html': '<script src="scripts/pay.js"></script>' })],
    ['jobs/views.py', around('', { 'shop/urls.py': 'include("jobs.urls")' })],
    ['ab-test.js', around("import('./ab-test.js')")],
    ['backend/orders.js', around('', { 'backend/api.js': "require('./orders'); app.listen(3001)" })],
    ['.vitepress/theme/Pay.vue', around()],
    ['content/post.md', around()],
    ['content/security.md', around()],
    ['articles/one.md', around("fs.readdirSync(path.join(__dirname, 'articles'))")],
    ['docs/guide.md', around('', { 'package.json': '{"scripts":{"start":"vitepress dev docs"}}' })],
    ['packages/ui/pay.js', around("import('@shop/ui/pay')", { 'packages/ui/package.json': '{"name":"@shop/ui"}' })],
    ['locales/fr.json', around()],
  ])('%s counts', async (file, files) =>
    expect(await look({ ...files, [file]: EDIT })).toEqual({ unseen: [file], outside: [] }),
  );

  test('a style rule is stray if each of its selectors wants a class that no other file has', () => {
    const sheet = ['.basket b', '.relic b', '.relic, .basket', 'p:not(.relic)'].map((one) => `${one} { top: «1¦2»px }`);
    const [before, after] = [false, true].map(edited(sheet.join('\n')));
    const { units } = new CoverageLedger([changedFile({ file: 'a.css', before, after })], () => true);
    const parts = new AppParts(new Map(Object.entries({ 'a.css': after, 'index.html': '<p class="basket">' })));
    expect(units.map((unit) => parts.isStrayRule(unit))).toEqual([false, true, false, false]);
  });

  test.each([
    ['<h1>Seed trays</h1>', true],
    ['<p className={styles.seedTrays}>', false],
  ])('beside %s, that the rule for seed-trays is stray is %s', (markup, isStray) => {
    const [before, after] = [false, true].map(edited('.seed-trays { top: «1¦2»px }'));
    const { units } = new CoverageLedger([changedFile({ file: 'a.css', before, after })], () => true);
    expect(new AppParts(new Map(Object.entries({ 'a.css': after, 'page.jsx': markup }))).isStrayRule(units[0])).toBe(
      isStray,
    );
  });

  test('documents count once a screen shows one of their folder', async () => {
    const files = around('', { 'docs/a.md': 'Water the tomatoes every morning in summer.', 'docs/b.md': EDIT });
    expect(await unseen(files, { screens: ['Water the tomatoes every morning in summer.'] })).toEqual(['docs/b.md']);
  });
});

test.each([
  ['vite.config.js', "export default { build: { outDir: '../static/built' } };"],
  ['webpack.config.js', "module.exports = { output: {\n  path: path.resolve(__dirname, '../static/built') } };"],
  ['package.json', '{"scripts": {"build": "esbuild src/main.js --outfile=../static/built/main.js"}}'],
])('a package whose %s builds it into a committed bundle is part of the app', (name, settings) => {
  const files = { 'server.js': '', 'ui/package.json': '{}', 'ui/src/main.js': 'draw();', [`ui/${name}`]: settings };
  const whyOutside = (more) =>
    new AppParts(new Map(Object.entries({ ...files, ...more })), { serve: { cmd: 'node server.js' } }).whyOutside(
      'ui/src/main.js',
      new Set(),
    );
  expect([whyOutside({ 'static/built/main.js': 'draw()' }), whyOutside()]).toEqual([
    undefined,
    expect.stringContaining('package'),
  ]);
});

describe('code in an attribute', () => {
  const server = { 'server.js': "render('views/page');" };
  const afterSending = (file, markup, events) =>
    unseen({ ...server, [file]: markup }, { answers: [edited(markup)(true)], events });

  test.each([
    ['views/page.html', '<a ng-click="«show¦showw»(\'files\')">Attached files</a>', 'ng-click', "showw('files')"],
    ['views/page.ejs', '<a @click="«drop¦dropp»(<%= row["id"] %>)">Drop this row</a>', '@click', 'dropp(12)'],
    ['views/page.html', '<a hx-post="{% url "«like¦likes»" %}">Like the post</a>', 'hx-post', '/likes/'],
    ['views/page.blade.php', '<a @click="«go¦run»(@js($a))">Run the job</a>', '@click', 'run([1])'],
    ['views/page.html', '<a ng-mouseenter = "«peek¦peeks»()">Look inside</a>', 'ng-mouseenter', 'peeks()'],
    ['views/page.php', '<a x-on:click="«a¦shown» &amp;&amp; go(<?= $id ?>)">Go on</a>', 'x-on:click', 'shown && go(3)'],
  ])('in %s is seen by its event, and not by being sent: %s', async (file, markup, name, value) => {
    expect(await afterSending(file, markup)).toEqual([file]);
    expect(await afterSending(file, markup, [['@keyup', value, '']])).toEqual([file]);
    expect(await afterSending(file, markup, [[name, value, '']])).toEqual([]);
  });

  test.each([
    ['the edit made the two alike', '<a @click="open(1)">First</a>\n<a @click="open(«2¦1»)"><b>Second</b></a>'],
    ['a server fills both in', '<a @click="{{ a }}">First</a>\n<a @click="{{ «b¦c» }}">Second</a>'],
    ['its words hold these', '<a @click="open(1)">First</a>\n<a @click="open(«2¦1»)">S</a>'],
    ['they have no text', '<input @click="open(1)">\n<input name="second" @click="open(«2¦1»)"><p>First</p>'],
  ])("another element's event does not count where %s", async (_, markup) => {
    const clicked = (label) => afterSending('views/page.html', markup, [['@click', 'open(1)', label]]);
    expect([await clicked('First'), await clicked('Second')]).toEqual([['views/page.html'], []]);
  });

  test('new words beside it do not speak for it', async () => {
    const markup = '<p>Orders</p>\n«¦<button @click="refund()">Refund this order</button>»';
    expect(await afterSending('views/page.html', markup)).toEqual(['views/page.html']);
  });

  test('a condition is not seen by being sent', async () => {
    const markup = '<p x-show="tab === \'«billing¦biling»\'">Your invoices</p>';
    expect(await afterSending('views/page.html', markup)).toEqual(['views/page.html']);
  });

  test.each([
    ['a sample of code', '<pre>&lt;a @click="«save¦submit»()"&gt;Keep it&lt;/a&gt;</pre>'],
    ['a transition', '<p x-transition:enter="duration-«100¦300»">Your invoices</p>'],
  ])('%s is seen once it is sent', async (_, markup) => {
    expect(await afterSending('views/page.html', markup)).toEqual([]);
  });
});
