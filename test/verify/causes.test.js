import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { findBrowser } from '../../src/browser/launch/executable.ts';
import { markdownReport } from '../../src/report/markdown.ts';
import { html } from '../support/app.js';
import { expectResult, repository, twoApps } from './support.js';

const ROOMS = ['attic', 'cellar', 'garden'];
const STYLES = `body { margin: 0; font: 16px/1.4 sans-serif }
header { padding: 10px; background: #dde }
.notice { padding: 8px; background: #ffd; border: 1px solid #cc8 }
.book { color: #fff; background: #264; border: 0; padding: 6px }
main { padding: 12px }
`;
const NAV = `<header>${ROOMS.map((room) => `<a href="/${room}">${room}</a>`).join(' ')}</header>`;
const page = (
  name,
  more = '',
) => `<!doctype html><html lang="en"><title>Inn</title><link rel="stylesheet" href="/inn.css">
${NAV}
<main><h1>The ${name}</h1>
<p>Breakfast for the ${name} is at eight.</p>
${more}</main>`;
const GARDEN = page(
  'garden',
  '<p class="notice">Closed in winter</p>\n<p>Dogs are welcome.</p>\n<button class="book">Book</button>',
);
const SERVE_STYLES = `module.exports = (_, response) => response.setHeader('content-type', 'text/css').end(require('fs').readFileSync('styles/inn.css'));`;

function inn(styles = STYLES) {
  const app = repository({
    'index.page': page('inn'),
    ...Object.fromEntries(ROOMS.map((room) => [`${room}.page`, page(room)])),
    'garden.page': GARDEN,
    'inn.css.cjs': SERVE_STYLES,
    'styles/inn.css': styles,
  });
  const restyle = (...edits) =>
    app.write({ 'styles/inn.css': edits.reduce((text, edit) => text.replace(...edit), STYLES) });
  return { ...app, restyle };
}
const TALLER_HEADER = ['padding: 10px', 'padding: 25px 10px'];

test('one rule that moves every page is one finding, and what it pushed is told apart', async () => {
  const { restyle, verify, diff, cwd, accept } = inn();
  restyle(TALLER_HEADER);
  const result = await verify({ reach: false, failOnChange: true });
  const [finding] = expectResult(result, 'failed', [
    'changed',
    /^Changed: pixels of header; .* only moved, \d+ px down\.$/,
  ]);
  expect(finding).toMatchObject({
    source: 'styles/inn.css:2',
    rule: 'header',
    states: ['at 390 px'],
    screens: 8,
    also_in: 3,
  });
  expect(fs.existsSync(path.join(cwd, '.looksee/runs', result.run_id, finding.picture))).toBe(true);
  expect(markdownReport(result)).toContain('From styles/inn.css:2 (header), on 8 screens. States: at 390 px.');
  const { steps } = await diff();
  expect(steps.map(({ changed }) => changed)).toEqual(Array(8).fill(['header']));
  expect(steps[0].pushed.at(-1)).toBe('h1 "The inn" and 1 other part only moved, 30 px down');

  expectResult(await accept({ reach: false }), 'passed', 'changed');
  const again = await verify({ reach: false, failOnChange: true });
  expect(again).toMatchObject({ verdict: 'passed', acceptances: [{ code: 'changed' }] });
});

test('a second change among the pushed parts has a finding of its own', async () => {
  const { restyle, verify, write } = inn();
  restyle(TALLER_HEADER, ['#264', '#265']);
  write({ 'garden.page': GARDEN.replace('Dogs', 'Cats') });
  const { findings } = await verify({ reach: false });
  const told = findings
    .filter(({ code }) => code === 'changed')
    .map(({ source, screens, summary }) => [source, screens, summary]);
  expect(told.sort()).toEqual([
    ['garden.page:6', 2, 'Changed: text "Dogs are welcome." → "Cats are welcome.".'],
    ['styles/inn.css:2', 8, expect.stringMatching(/^Changed: pixels of header; /)],
    ['styles/inn.css:4', 2, 'Changed: pixels of button.book "Book".'],
  ]);
});

test.each([
  [
    'a wrapper that draws nothing',
    ['main { padding: 12px', 'main { padding: 32px 12px'],
    5,
    /^Changed: h1 .* only moved, 20 px down\.$/,
  ],
  [
    'a rule that hides',
    ['.notice {', '.notice { display: none;'],
    3,
    /"Closed in winter" gone.* only moved, \d+ px up/,
  ],
  ['a rule that is removed', [/\.book.*\n/, ''], 4, /pixels of button\.book/],
  ['a rule for the whole page', ['margin: 0;', 'margin: 0; background: #eee;'], 1, /pixels of the background/],
  ['a shadow', ['.book {', '.book { box-shadow: 0 9px 4px #000;'], 4, /pixels of/],
])('the line is named for %s', async (_, edit, line, summary) => {
  const { restyle, verify } = inn();
  restyle(edit);
  const { findings } = await verify({ reach: false });
  expect(findings.filter(({ code }) => code === 'changed')).toMatchObject([
    { source: `styles/inn.css:${line}`, summary: expect.stringMatching(summary) },
  ]);
});

test('with no source to go by, what all pages share is told once, and what one has is told too', async () => {
  const site = (colour, price) => {
    const room = (name, more = '') => html(`${NAV}<h1 style="color: ${colour}">The ${name}</h1>${more}`);
    return {
      '/': room('inn'),
      '/attic': room('attic'),
      '/cellar': room('cellar', `<p>${price} a night</p>`),
      '/garden': room('garden'),
    };
  };
  const result = await (await twoApps(site('navy', 80), site('maroon', 90))).verify();
  const [shared, own] = expectResult(
    result,
    'passed',
    ['changed', /pixels of h1/],
    ['changed', /"80 a night" → "90 a night"/],
  );
  expect([shared.screens, shared.source, own.flow, own.also_in]).toEqual([4, undefined, '/cellar', undefined]);
});

test('a change in a state has its name and its own pictures, and one that also shows at rest is told once', async () => {
  const rules = (dark, hover) =>
    `@media (prefers-color-scheme: dark) {\n  h1 { color: ${dark} }\n}\n.book:hover { background: ${hover} }\n`;
  const { write, verify, diff } = inn(STYLES + rules('teal', 'navy'));
  write({ 'styles/inn.css': STYLES.replace('#ffd', '#fdd') + rules('olive', 'maroon') });
  const { findings } = await verify({ reach: false });
  const changes = findings.filter(({ code }) => code === 'changed');
  expect(changes.map(({ source, summary }) => [source, summary])).toEqual([
    ['styles/inn.css:3', 'Changed: pixels of p.notice "Closed in winter".'],
    ['styles/inn.css:7', expect.stringMatching(/^Changed: pixels of h1 .* in the dark scheme\.$/)],
    ['styles/inn.css:9', 'Changed: pixels of button.book "Book" on hover.'],
  ]);

  const { steps, page: file } = await diff();
  const [atRest, ...states] = steps.filter(({ flow }) => flow === '/attic');
  expect(atRest.identical).toBe(true);
  expect(states).toMatchObject([{ state: 'in the dark scheme', identical: false, changed: ['h1 "The attic"'] }]);
  expect(steps.find(({ state }) => state === 'on hover').screens.head).toBe(changes[2].picture);

  const browser = await chromium.launch({ executablePath: await findBrowser({ headless: true }, process.env) });
  onTestFinished(() => browser.close());
  const shown = await browser.newPage();
  await shown.goto(pathToFileURL(file).href);
  expect(await shown.locator('#title').textContent()).toBe('/garden · 1. navigate /garden');
  await shown.locator('#changes li', { hasText: 'inn.css:9' }).getByRole('button').click();
  expect(await shown.locator('#title').textContent()).toMatch(/^\/garden .*, on hover$/);
  const picture = fs.readFileSync(path.join(path.dirname(file), changes[2].picture), 'base64');
  expect(await shown.locator('#stage img').last().getAttribute('src')).toBe(`data:image/png;base64,${picture}`);
});

test('round parts that are pushed have only moved, and a new query is one edit with its rule', async () => {
  const rounds = Array.from({ length: 12 }, () => '<i></i>').join('');
  const sheet = (padding, more = '') => `section { background: #eee }
h2 { margin: 0; padding: ${padding}px }
i { display: block; width: 171px; height: 171px; border: 7px solid #0002; border-radius: 50%; background: teal }
${more}`;
  const styled = (...edit) => ({
    'index.page': html(`<style>\n${sheet(...edit)}</style><section><h2>Rooms</h2></section>${rounds}`),
  });
  const { verify, write } = repository(styled(10));
  write(styled(42, '@media (max-width: 500px) {\n  i { background: maroon }\n}\n'));
  const findings = expectResult(
    await verify({ reach: false }),
    'passed',
    ['changed', /; i and 11 other parts only moved/],
    ['changed', /pixels of i at 500 px/],
  );
  expect(findings.map(({ rule }) => rule)).toEqual(['h2', 'i']);
});
