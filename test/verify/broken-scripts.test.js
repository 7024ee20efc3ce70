import { expect, test } from 'vitest';
import { html, serveApp } from '../support/app.js';
import { noErrors, open, reads, script, verdicts } from '../support/check.js';
import { expectResult, repository, twoApps } from './support.js';

const BROKEN = 'const seats = 4;\n\nconst free = = seats;';
const policy = (sources) => `<meta http-equiv="Content-Security-Policy" content="script-src ${sources}">`;
const page = (markup) => `<!doctype html><title>Seats</title>\n${markup}<h1>Seats</h1>`;
const loading = (markup, routes) => ({ '/': page(markup), '/seats.js': script(BROKEN), ...routes });
const fails = (cause, app, more) => ({ app, assertions: [noErrors], cause, ...more });

verdicts('a syntax error is placed', {
  'in a script': fails(/SyntaxError.*\(seats\.js:3\)/, loading('<script src="/seats.js"></script>')),
  'in a module that another imports': fails(
    /\(seats\.js:3\)/,
    loading('<script type="module">import "/seats.js"</script>'),
  ),
  'in a module that is loaded late': fails(/\(seats\.js:3\)/, loading('<script>import("/seats.js")</script>')),
  'at the import of what is not exported': fails(
    /export named 'rows' \(main\.js:2\)/,
    loading('<script type="module" src="/main.js"></script>', {
      '/main.js': script('\nimport { rows } from "/seats.js";'),
      '/seats.js': script('export const seats = 4;'),
    }),
  ),
  'in a page whose source is not at hand': fails(
    /\(\/plan:4\)/,
    { '/plan': page(`<script>${BROKEN}</script>`) },
    { steps: [open('/plan')] },
  ),
  'in the template of a page': fails(/\(views\/plan\.ejs:2\)/, page(`<script type="module">${BROKEN}</script>`), {
    files: { 'views/plan.ejs': '<script type="module">const seats = <%= seats %>;\nconst free = = seats;</script>' },
  }),
  'in a frame': fails(
    /\(seats\.js:3\)/,
    loading('<iframe src="/inner"></iframe>', { '/inner': page('<script src="/seats.js"></script>') }),
  ),
  'as the cause of another failure': fails(/\(seats\.js:3\)/, loading('<script src="/seats.js"></script>'), {
    assertions: [reads('4 free')],
  }),
  'of a module that is no script': fails(
    /MIME type.*\/seats\.js/,
    loading('<script type="module" src="/seats.js"></script>', { '/seats.js': html('') }),
  ),
});

test('verify names the file and line of a new syntax error in a page', async () => {
  const { verify, write } = repository({ 'index.page': page('<script>\nlet a = 1;\n</script>') });
  write({ 'index.page': page('<script>\nlet a = = 1;\n</script>') });
  const [finding] = (await verify()).findings.filter(({ blocking }) => blocking);
  expect(finding).toMatchObject({ code: 'new_error', summary: expect.stringMatching(/SyntaxError.*:3\)/) });
});

const SOUND = script('window.seats = 4;');
const typed = (type, more) => ({ ...SOUND, headers: { 'content-type': type, ...more } });
const TAG = '<script src="/seats.js"></script>';

test.each([
  [
    'a module of the wrong type',
    TAG.replace('src', 'type="module" src'),
    typed('text/html'),
    'MIME type is "text/html"',
  ],
  [
    'a script of the wrong type',
    TAG,
    typed('text/plain', { 'x-content-type-options': 'nosniff' }),
    'MIME type is "text/plain"',
  ],
  ['a stale hash', TAG.replace('src', `integrity="sha256-${'A'.repeat(43)}=" src`), SOUND, 'integrity'],
  ['a policy', policy("'none'") + TAG, SOUND, 'Content Security Policy'],
])('verify fails on a script that is refused for %s, with its address', async (_, markup, answer, reason) => {
  const head = loading(markup, { '/seats.js': answer });
  const result = await (await twoApps(loading(TAG, { '/seats.js': SOUND }), head)).verify();
  expectResult(result, 'failed', [
    'new_failed_request',
    new RegExp(`/seats.js was refused by the browser: .*${reason}`),
  ]);
  expectResult(await (await twoApps(head, head)).verify(), 'passed');
});

test('verify names a module that another origin does not share', async () => {
  const { url } = await serveApp({ '/seats.js': SOUND });
  const result = await (
    await twoApps(page(''), page(`<script type="module" src="${url}/seats.js"></script>`))
  ).verify();
  expectResult(result, 'failed', ['new_failed_request', `${url}/seats.js was refused by the browser: the CORS policy`]);
});

test('an inline script that a policy forbids is a new error once, however it is edited later', async () => {
  const forbidden = (code) => page(`${policy("'self'")}\n<script>${code}</script>`);
  const fresh = await (await twoApps(page(''), forbidden('1'))).verify();
  expectResult(fresh, 'failed', ['new_error', /inline script.*Content Security Policy.*:3\)/]);
  expectResult(await (await twoApps(forbidden('1'), forbidden('2'))).verify(), 'passed', 'preexisting_error');
});
