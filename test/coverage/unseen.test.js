import { expect, test } from 'vitest';
import { click, open, reads } from '../support/check.js';
import { expectResult, flow, repository } from '../verify/support.js';
import { changedSite, edited, page } from './support.js';

/** Fills in the template that the address names. The office wants a password. */
const API = `const render = (name) => require('node:fs').readFileSync('views/' + name + '.ejs', 'utf8').replace('<%= year %>', 2020);
module.exports = (request, response) => {
  response.setHeader('content-type', 'text/html');
  if (request.url === '/api/home') return response.end(render('home'));
  if (!request.url.endsWith('word=rosebud')) return response.end(render('door'));
  response.end(office());
};
function office() {
  return render('office') + «1¦2»;
}`;
const SITE = {
  'public/index.html': page('<a href="/api/home">Home</a> <a href="/api/office">Office</a>'),
  'api.js': edited(API)(false),
  'views/home.ejs': '<h1>Ferns</h1><%= year %>',
  'views/door.ejs': '<form><input name="word" type="password" aria-label="Word"><button>Enter</button></form>',
  'views/office.ejs': '<h1>Office</h1><%= year %>',
};
const BEHIND = { 'api.js': edited(API), 'views/office.ejs': edited('<h1>«Office¦Back office»</h1><%= year %>') };

test('what lies behind a sign-in is unseen, whatever shows before it, until a flow signs in', async () => {
  const app = changedSite({ ...SITE, ...BEHIND, 'views/home.ejs': edited('<h1>«Ferns¦Mosses»</h1><%= year %>') });
  const result = await app.verify({ reach: false });
  expect(result).toMatchObject({ verdict: 'unverified', exit_code: 2, error: 'change_unseen' });
  expect(result.coverage.unseen).toEqual([
    { file: 'api.js', lines: [9] },
    { file: 'views/office.ejs', lines: [1] },
  ]);
  expect(result.defects[0].message).toMatch(/api\.js:9 \(office\); views\/office\.ejs:1\..*a sign-in on \/api\/office/);
  expect(result.defects[0].hint).toContain('signs in');

  const signIn = [open('/api/office'), { action: 'type', selector: 'input', value: 'rosebud' }, click('button')];
  app.configure({ flows: [flow('home', [open('/api/home')], reads('2020')), flow('office', signIn, reads('2020'))] });
  const changes = expectResult(await app.verify({ reach: false }), 'passed', 'changed', 'changed', 'changed');
  expect(changes.map(({ source, summary }) => `${source} ${summary}`)).toEqual([
    'views/home.ejs:1 Changed: text "Ferns" → "Mosses".',
    'views/office.ejs:1 Changed: text "Office" → "Back office".',
    'api.js:9 Changed: text "20201" → "20202".',
  ]);
});

test('a script is listed, and only the base can name more paths', async () => {
  const files = { ...SITE, ...BEHIND, 'scripts/report.js': edited('console.log(«1¦2»);') };
  const app = changedSite(files, { outsideApp: ['views/'] });
  app.configure({ outsideApp: ['views/', 'api.js'] });
  const { verdict, coverage } = await app.verify({ reach: false });
  expect([verdict, coverage.unseen]).toEqual(['unverified', [{ file: 'api.js', lines: [9] }]]);
  expect(coverage.outside_app.map(({ file }) => file)).toEqual(['scripts/report.js', 'views/office.ejs']);
});

test('code in a folder with a dot counts', async () => {
  const app = changedSite({
    'public/index.html': page('<button>Pay</button>', '.theme/pay.js'),
    'public/.theme/pay.js': edited("document.querySelector('button').onclick = () => «document¦documents».title;"),
  });
  expectResult(await app.verify(), 'failed', ['new_error', 'documents']);
});

const homeWith = (price) => ({
  'index.cjs': `module.exports = (_, response) => {\n  response.end('<p>' + ${price});\n};`,
});
const ABOUT = { flows: [flow('about', [open('/about')], reads('About'))] };

test('the start page is compared, though the flows only pass through it', async () => {
  const app = repository({ ...homeWith('[5][0]'), 'about.page': '<h1>About</h1>' }, ABOUT);
  app.write(homeWith('[][0].cents'));
  expectResult(await app.verify({ reach: false }), 'failed', 'new_error_page');
});

test('a handler that only the readiness check entered was not seen', async () => {
  const app = repository({ ...homeWith('[5][0]'), 'about.page': '<h1>About</h1>' }, { ...ABOUT, parallel: true });
  app.write(homeWith('[][0].cents'));
  expect(await app.verify({ reach: false })).toMatchObject({ verdict: 'unverified', error: 'change_unseen' });
});

test.each([
  [
    'a setting is unmeasured',
    'env: { WORD: «1¦2» }',
    'passed',
    { unexercised: [], unmeasured: [{ reason: expect.stringContaining('build') }] },
  ],
  [
    'a callback in a handler is unseen',
    "answer(request) { request.on('end', () => { count(«1¦2»); }); }",
    'unverified',
    { unexercised: [{ lines: [1] }], unseen: [{ lines: [1] }] },
  ],
])('among the settings of a build, %s', async (_, settings, verdict, coverage) => {
  const app = changedSite({ ...SITE, 'vite.config.js': edited(`export default { ${settings} };`) });
  expect(await app.verify({ reach: false })).toMatchObject({ verdict, coverage });
});
