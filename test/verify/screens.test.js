import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { html } from '../support/app.js';
import { click, open, reads } from '../support/check.js';
import { expectResult, flow, repository, twoApps } from './support.js';

const priced = (price) => html(`<h1>Shop</h1><p id="price">${price}</p>`);
const rendered = (render) => ({
  '/': (_, response) => response.writeHead(200, { 'content-type': 'text/html' }).end(html(render())),
});

test('one digit is reported with its element, and fails only with --fail-on-change', async () => {
  const config = { flows: [flow('buy', [open(), click('h1')], reads('Shop'))] };
  const { verify, diff } = await twoApps(priced('$19.99'), priced('$18.99'), config);
  const result = await verify();
  expectResult(result, 'passed', ['changed', '"$19.99" → "$18.99"']);
  const { run_id, steps } = await diff();
  expect(run_id).toBe(result.run_id);
  expect(steps).toMatchObject([1, 2].map((step) => ({ flow: 'buy', viewport: 'default', step, identical: false })));
  expect(steps[0].regions).toMatchObject([{ unstable: false, elements: [expect.stringContaining('#price')] }]);
  expectResult(await verify({ failOnChange: true }), 'failed', 'changed');
});

test('a digit below the fold and a colour are both seen', async () => {
  const page = (colour, price) =>
    html(`<h1 id="top" style="color: ${colour}">Shop</h1><p id="low" style="margin-top: 3000px">${price}</p>`);
  const { verify, diff } = await twoApps(page('#000', 19), page('#000001', 18));
  expectResult(await verify(), 'passed', ['changed', '"19" → "18"']);
  const names = (await diff()).steps[0].regions.flatMap(({ elements }) => elements).join();
  expect(names).toMatch(/#top.*#low/);
});

test('a colour alone is a change', async () => {
  const page = (colour) => html(`<button id="buy" style="background: ${colour}">Buy</button>`);
  expectResult(await (await twoApps(page('red'), page('green'))).verify(), 'passed', ['changed', /pixels of.*#buy/]);
});

test("the server's own randomness is unstable, and hides no digit on its line", async () => {
  const app = (price) => rendered(() => `<p>${price} at ${new Date().toISOString()}</p><p>Order ${Math.random()}</p>`);
  const same = await twoApps(app('$19.99'), app('$19.99'));
  expectResult(await same.verify({ failOnChange: true }), 'passed', 'unstable');
  expect((await same.diff()).steps).toMatchObject([{ identical: false, unstable: true }]);
  const changed = await twoApps(app('$19.99'), app('$18.99'));
  expectResult(await changed.verify({ failOnChange: true }), 'failed', ['changed', /19\.99.*18\.99/], 'unstable');
});

test('a mask leaves out its element and nothing else', async () => {
  const app = (price) => rendered(() => `<p class="ad">${Math.random()}</p><p>${price}</p>`);
  const same = await twoApps(app(19), app(19), { mask: ['.ad'] });
  expectResult(await same.verify(), 'passed');
  expect((await same.diff()).steps).toMatchObject([{ identical: true }]);
  expectResult(await (await twoApps(app(19), app(18), { mask: ['.ad'] })).verify(), 'passed', 'changed');
});

test('a late font and a lazy picture are waited for', async () => {
  const svg = '<svg xmlns="http://www.w3.org/2000/svg" width="50" height="50"><circle r="40"/></svg>';
  const fonts = new URL('../../node_modules/playwright-core/lib/vite/recorder/assets/', import.meta.url);
  const font = fs.readFileSync(
    new URL(
      fs.readdirSync(fonts).find((name) => name.endsWith('.ttf')),
      fonts,
    ),
  );
  const app = (afterMs) => ({
    '/': html(`<style>@font-face { font-family: late; src: url(/font); font-display: swap }</style>
      <h1>Shop <span style="font-family: late">&#xea60;</span></h1>
      <img src="/low" alt="" loading="lazy" width="50" height="50" style="margin-top: 9000px">`),
    '/font': { text: font, afterMs, headers: { 'content-type': 'font/ttf' } },
    '/low': { text: svg, afterMs, headers: { 'content-type': 'image/svg+xml' } },
  });
  const { verify, diff } = await twoApps(app(0), app(500));
  expectResult(await verify(), 'passed');
  expect((await diff()).steps).toMatchObject([{ identical: true }]);
});

test('a comment changes no byte, whatever the page draws from chance, the clock or an animation', async () => {
  const page = html(
    `<style>@keyframes turn { to { rotate: 1turn } } @keyframes enter { from { opacity: 0 } }</style>
     <h1 style="animation: enter 0.4s">Shop</h1><p style="animation: turn 1s infinite; width: 20px">+</p>
     <input autofocus aria-label="Name"><pre></pre>`,
    `const [started, numbers] = [Date.now(), crypto.getRandomValues(new Uint8Array(4))];
     $('pre').append([Math.random(), crypto.randomUUID(), numbers, new Date().toISOString().slice(0, 16)].join(' '));
     setTimeout(() => $('pre').append(Date.now() > started ? ' runs on' : ' stands'), 50);`,
  );
  const flows = [flow('home', [open(), click('input')], reads('runs on'))];
  const { verify, diff, write, cwd } = repository({ 'index.page': page }, { flows });
  write({ 'index.page': `${page}<!-- A note. -->` });
  const result = await verify({ failOnChange: true });
  expectResult(result, 'passed');
  expect((await diff()).steps.map(({ identical }) => identical)).toEqual([true, true]);
  const { base, head } = result.run.cells[0].comparison.screens.at(-1);
  const bytes = (file) => fs.readFileSync(path.join(cwd, '.looksee/runs', result.run_id, file));
  expect(bytes(base).equals(bytes(head))).toBe(true);
});
