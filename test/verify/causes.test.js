import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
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

function inn() {
  const app = repository({
    'index.page': page('inn'),
    ...Object.fromEntries(ROOMS.map((room) => [`${room}.page`, page(room)])),
    'garden.page': GARDEN,
    'inn.css.cjs': SERVE_STYLES,
    'styles/inn.css': STYLES,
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
  expect(finding).toMatchObject({ source: 'styles/inn.css:2', rule: 'header', screens: 4, also_in: 3 });
  expect(fs.existsSync(path.join(cwd, '.looksee/runs', result.run_id, finding.picture))).toBe(true);
  expect(markdownReport(result)).toContain('From styles/inn.css:2 (header), on 4 screens.');
  const { steps } = await diff();
  expect(steps.map(({ changed }) => changed)).toEqual(Array(4).fill(['header']));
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
    ['garden.page:6', 1, 'Changed: text "Dogs are welcome." → "Cats are welcome.".'],
    ['styles/inn.css:2', 4, expect.stringMatching(/^Changed: pixels of header; /)],
    ['styles/inn.css:4', 1, 'Changed: pixels of button.book "Book".'],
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
