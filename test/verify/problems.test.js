import { describe, expect, test } from 'vitest';
import { html, serveApp } from '../support/app.js';
import { open, reads } from '../support/check.js';
import { expectResult, flow, twoApps } from './support.js';

const shop = (script, markup = '') => html(`<h1>Shop</h1>${markup}`, script);
const linking = (...links) => shop('', links.map((link) => `<a href="${link}">Go</a>`).join(' '));
const verify = async (...given) => (await twoApps(...given)).verify();

describe.each([
  ['with a flow that does not ask', { flows: [flow('home', [open()], { type: 'url_contains', value: '/' })] }],
  ['with no flows', undefined],
])('%s', (_, config) => {
  test.each([
    ['an uncaught error', shop('throw new Error("boom")'), ['new_error', 'boom']],
    ['a failed request', { '/': shop('fetch("/api")'), '/api': { status: 500 } }, ['new_failed_request', /api.*500/]],
    ['an error page', { '/': { status: 500, text: shop() } }, [config ? 'assertion_failed' : 'new_error_page', '500']],
  ])('%s fails', async (_, head, [code, summary]) => {
    const { verdict, findings } = await verify(shop(), head, config);
    expect(verdict).toBe('failed');
    expect(findings[0]).toMatchObject({ code, blocking: true, summary: expect.stringMatching(summary) });
  });
});

describe('an exception that is caught and logged', () => {
  const framework = (log) =>
    `window.guard = (run) => {\n  try {\n    run();\n  } catch (error) {\n    ${log};\n  }\n};`;
  const app = (code, log = 'console.error(error)') => ({
    '/': shop('', '<script src="/kit.js"></script><script src="/app.js"></script>'),
    '/kit.js': { headers: { 'content-type': 'text/javascript' }, text: framework(log) },
    '/app.js': { headers: { 'content-type': 'text/javascript' }, text: `\n\n${code}` },
  });
  const THROWS = 'guard(() => { throw new Error("boom"); });';

  test.each([
    ['console.error(error)'],
    ['console.error("ERROR", error)'],
    ['console.error("%o\\n\\n%s", error, "The above error occurred in <Cart>.")'],
  ])('by a framework, with %s, is a new error', async (log) => {
    expectResult(await verify(app('', log), app(THROWS, log)), 'failed', ['new_error', /Error: boom \(app\.js:3\)/]);
  });

  test('is none if the base has it too, or the app raised and dealt with it', async () => {
    expectResult(await verify(app(THROWS), app(`\n${THROWS}`)), 'passed', 'preexisting_error');
    const own = 'try { throw new Error("No coupon"); } catch (error) { console.error(error); }';
    expectResult(await verify(app(''), app(own)), 'passed', ['changed', 'No coupon']);
  });
});

test("a development server's compile error is a failed build", async () => {
  const overlay = `$('vite-error-overlay').attachShadow({ mode: 'open' }).innerHTML =
    '<pre class="message-body">Failed to resolve import "./tea"</pre>'; fetch('/main.js');`;
  const result = await verify(shop(), html('<vite-error-overlay></vite-error-overlay>', overlay));
  expect(expectResult(result, 'failed', ['build_failed', './tea'])[0].class).toBe('deliverable');
});

test('a blank page is noted in a flow that does not ask, and fails a crawl even on a new route', async () => {
  const flows = [flow('home', [open()], { type: 'url_contains', value: '/' })];
  expect((await verify(shop(), html(''), { flows })).findings.map(({ code }) => code)).toContain('blank_screen');
  const result = await verify(shop(), { '/': linking('/new'), '/new': html('') });
  expectResult(result, 'failed', ['assertion_failed', 'blank'], 'changed');
});

test('an error that the base has too passes, and does not excuse another', async () => {
  const old = 'setTimeout(() => { throw new Error("old") }); fetch("/gone");';
  expectResult(await verify(shop(old), shop(`\n\n${old}`)), 'passed', ['preexisting_error', 'old']);
  const worse = shop(`${old} throw new Error("fresh")`);
  expectResult(await verify(shop(old), worse), 'failed', ['new_error', 'fresh'], 'preexisting_error');
});

test('a failing flow fails, and is preexisting only if it fails on the base too', async () => {
  const flows = [flow('old', [open()], reads('Never')), flow('new', [open()], reads('Tea'))];
  const result = await verify(shop('', '<p>Tea</p>'), shop(), { flows });
  const findings = expectResult(result, 'failed', 'text_mismatch', 'text_mismatch');
  expect(findings.map(({ flow, preexisting }) => [flow, preexisting])).toEqual([
    ['old', true],
    ['new', undefined],
  ]);
});

test('without the base, an error cannot be called new', async () => {
  const config = { flows: [flow('home', [open()], reads('Shop'))] };
  const apps = await twoApps(shop(), shop('throw new Error("old")'), config);
  const { url, server } = await serveApp({});
  await new Promise((closed) => server.close(closed));
  expectResult(await apps.verify({ baseUrl: url }), 'unverified');
});

describe('the crawl', () => {
  test('notes routes that come and go, and follows no link that logs out', async () => {
    const asked = [];
    const logout = (request, response) => response.end(String(asked.push(request.url)));
    const base = { '/': linking('/old', '/logout'), '/old': shop(), '/logout': logout };
    const head = { '/': linking('/new', '/logout'), '/new': shop(), '/logout': logout };
    expectResult(await verify(base, head), 'passed', 'changed', ['route_added', '/new'], ['route_removed', '/old']);
    expect(asked).toEqual([]);
  });

  test('fails on a page that has gone and is still linked', async () => {
    const result = await verify({ '/': linking('/faq'), '/faq': shop() }, linking('/faq'));
    expectResult(result, 'failed', ['new_error_page', /faq.*404/]);
  });

  test('fails on a new link to a page that never was, and not on an old one', async () => {
    const result = await verify(linking('/dead'), linking('/dead', '/typo'));
    expect(result.findings.filter(({ blocking }) => blocking)).toMatchObject([
      { code: 'new_error_page', flow: '/typo' },
    ]);
  });

  test("keeps a link's query, and does not blame a new page for what every page has", async () => {
    const page = (markup) => shop('fetch("/tracker")', markup);
    const item = (request, response) =>
      response.writeHead(request.url.endsWith('?id=1') ? 200 : 404, { 'content-type': 'text/html' }).end(page());
    const result = await verify(page(), { '/': page('<a href="/item?id=1">Tea</a>'), '/item': item });
    expectResult(result, 'passed', 'changed', ['route_added', '/item?id=1']);
  });

  test('says what it left out', async () => {
    const items = [1, 2, 3, 4, 5].map((id) => `/item/${id}`);
    const app = { '/': linking(...items), ...Object.fromEntries(items.map((item) => [item, shop()])) };
    expect(await verify(app, app)).toMatchObject({
      checked: 4,
      warnings: [expect.stringMatching(/left out 2 routes/)],
    });
  });
});

test('a new link that downloads a file is no blank page, and a page that became a download is', async () => {
  const file = (_, response) => response.writeHead(200, { 'content-disposition': 'attachment' }).end('a,b');
  const apps = await twoApps('<p>Orders</p>', { '/': '<p>Orders</p><a href="/export">Export</a>', '/export': file });
  expectResult(await apps.verify(), 'passed', 'changed');
  const home = '<a href="/export">Export</a>';
  const spoilt = await twoApps({ '/': home, '/export': '<p>Rows</p>' }, { '/': home, '/export': file });
  expect((await spoilt.verify()).verdict).toBe('failed');
});
