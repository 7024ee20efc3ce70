import { expect, test } from 'vitest';
import { junitReport } from '../../src/report/junit.ts';
import { click, open, reads } from '../support/check.js';
import { expectResult, flow, repository } from './support.js';

const DRINKS = ['tea', 'milk', 'juice', 'water', 'cocoa', 'cider'];
const each = (make) => Object.fromEntries(DRINKS.map(make));
const answering = (code, type = 'text/html') =>
  `module.exports = (request, response) => { response.setHeader('content-type', '${type}'); ${code} };`;

const script = (type = 'text/javascript') => answering("response.end(require('fs').readFileSync('shop.js'))", type);
const SHOP = `${DRINKS.map(
  (drink) => `async function ${drink}() {
  const answer = await fetch('/order?${drink}', { method: 'POST', body: '${drink}' });
  document.querySelector('p').textContent = 'Ordered ' + (await answer.text());
}`,
).join('\n')}
document.querySelector('button').onclick = window[location.pathname.slice(1)];
`;
const ORDER = `const counts = {};
module.exports = (request, response) => {
  const drink = request.url.split('?')[1];
  counts[drink] = (counts[drink] ?? 0) + 1;
  response.end(counts[drink] + ' ' + drink);
};`;

/** Six pages share one script, and each has a flow that orders once. */
const shop = (more, config) =>
  repository(
    {
      'index.page': '<h1>Shop</h1>',
      ...each((drink) => [
        `${drink}.page`,
        `<h1>Fine ${drink}</h1><button>Order</button><p></p><script src="/shop.js"></script>`,
      ]),
      'shop.js': SHOP,
      'shop.js.cjs': script(),
      'order.cjs': ORDER,
      ...more,
    },
    {
      parallel: true,
      flows: DRINKS.map((drink) => flow(drink, [open(`/${drink}`), click('button')], reads(`Ordered 1 ${drink}`))),
      ...config,
    },
  );

const playedIn = ({ run }) =>
  run.cells
    .filter(({ flow, captures }) => DRINKS.includes(flow) && !captures.some((one) => one.unaffected))
    .map(({ flow }) => flow);
const told = ({ verdict, findings, coverage }) => [
  verdict,
  findings
    .filter(({ code }) => code !== 'runbook_bootstrapped')
    .map(({ code, flow, summary }) => [code, flow, summary]),
  coverage,
];

test('only the flows that an edit can affect are played, and the answer is that of playing them all', async () => {
  const { verify, write } = shop();
  const check = async (files, verdict, played) => {
    write({ 'shop.js': SHOP, 'order.cjs': ORDER, 'shop.js.cjs': script(), ...files });
    const result = await verify({ reach: false });
    expect([result.verdict, playedIn(result)], JSON.stringify(result)).toEqual([verdict, played]);
    expect(result.unaffected).toBe(6 - played.length || undefined);
    expect(junitReport(result.run).split('played only on the base').length - 1).toBe(result.unaffected ?? 0);
    expect(told(result)).toEqual(told(await verify({ reach: false, playAll: true })));
  };
  await check({ 'shop.js': SHOP.replace("body: 'milk' });", "$&\n  document.title = 'Milk';") }, 'passed', ['milk']);
  await check({ 'shop.js': SHOP.replace("'/order?tea'", "'/orders?tea'") }, 'failed', ['tea']);
  // The order that showed the difference is not there when the flow makes its own.
  const marked = ORDER.replace('response.end(', "if (drink === 'juice') response.setHeader('x-fresh', 'yes');\n  $&");
  await check({ 'order.cjs': marked }, 'passed', ['juice']);
  await check({ 'shop.js': SHOP.replace("body: 'cider' });", "body: 'cider' );") }, 'failed', DRINKS);
  await check({ 'shop.js.cjs': script('image/png') }, 'failed', DRINKS);
});

test('nothing stays skipped while a changed line has not run', async () => {
  const { verify, write } = shop();
  write({ 'shop.js': SHOP.replace("body: 'tea' });", '$&\n  if (!answer.ok) {\n    alert(answer.status);\n  }') });
  const result = await verify({ reach: false });
  expectResult(result, 'passed', 'change_not_exercised');
  expect(playedIn(result)).toEqual(DRINKS);
});

test('a page that is asked for twice does not fail its flow', async () => {
  const counting = (word) => `let visits = 0;
module.exports = (_, response) => response.end('<h1>${word}</h1>Visit ' + ++visits);`;
  const flows = DRINKS.map((drink) => flow(drink, [open(`/${drink}`)], reads(drink === 'tea' ? 'Visit 1' : 'Fine')));
  const { verify, write } = shop({ 'tea.cjs': counting('Tea') }, { flows });
  write({ 'tea.cjs': counting('Green tea') });
  const result = await verify({ reach: false });
  expect([result.verdict, playedIn(result)], JSON.stringify(result)).toEqual(['passed', ['tea']]);
});

const PRICE = `<h1>Tea</h1><p></p><script>
fetch('/price', { signal: AbortSignal.timeout(600) }).then(({ headers }) => {
  document.querySelector('p').textContent = 'Edition ' + headers.get('etag') + (headers.has('x-request-id') ? ' traced' : '');
});
</script>`;
const price = ({ delay = 0, etag = '7', traced = true }) =>
  answering(`response.setHeader('etag', '${etag}');
response.setHeader(${traced} ? 'x-request-id' : 'x-runtime', Math.random());
setTimeout(() => response.end('3'), ${delay});`);

test.each([
  ['comes too late for it', { delay: 800 }],
  ['has another ETag', { etag: '8' }],
  ['lacks a header whose value is never the same', { traced: false }],
])('a flow is played if the answer that its script reads %s', async (_, edit) => {
  const flows = DRINKS.map((drink) =>
    flow(drink, [open(`/${drink}`)], reads(drink === 'tea' ? 'Edition 7 traced' : 'Fine')),
  );
  const { verify, write } = shop({ 'tea.page': PRICE, 'price.cjs': price({}) }, { flows });
  write({ 'price.cjs': price(edit) });
  const result = await verify({ reach: false });
  expect([result.verdict, playedIn(result)], JSON.stringify(result)).toEqual(['failed', ['tea']]);
  expect(result.findings.filter(({ preexisting }) => preexisting)).toEqual([]);
});

test('a cookie that the head gives to one flow does not reach the next', async () => {
  const greeting = (isNew) =>
    answering(`const isNew = ${isNew};
if (isNew) response.setHeader('set-cookie', 'seen=1');
response.end(isNew ? '<h1>Sign up first</h1>' : '<h1>Fine</h1>');`);
  const flows = DRINKS.map((drink) => flow(drink, [open('/hello')], reads('Fine')));
  const { verify, write } = shop({ 'hello.cjs': greeting('false') }, { flows });
  write({ 'hello.cjs': greeting('!request.headers.cookie') });
  const result = await verify({ reach: false });
  expect([result.verdict, playedIn(result)]).toEqual(['failed', DRINKS]);
});

test('a fault that only the first request meets is met by the flow', async () => {
  const lazy = (isReady) => `let isReady = ${isReady};
module.exports = (_, response) => {
  response.statusCode = isReady ? 200 : 500;
  isReady = true;
  response.end('<h1>Fine</h1>');
};`;
  const flows = DRINKS.map((drink) => flow(drink, [open(`/${drink}`)], { type: 'page_loaded' }));
  const { verify, write } = shop({ 'tea.cjs': lazy(true) }, { flows });
  write({ 'tea.cjs': lazy(false) });
  expect((await verify({ reach: false })).verdict).toBe('failed');
});

test('a flow with a cookie is always played', async () => {
  const greeting = answering("response.setHeader('set-cookie', 'who=ada'); response.end('<h1>Fine</h1>');");
  const flows = DRINKS.map((drink) => flow(drink, [open(`/${drink}`)], reads('Fine')));
  const { verify, write } = shop({ 'milk.cjs': greeting }, { flows });
  write({ 'tea.page': '<h1>Fine green tea</h1>' });
  const result = await verify({ reach: false });
  expectResult(result, 'passed', 'changed');
  expect(playedIn(result)).toEqual(['tea', 'milk']);
});
