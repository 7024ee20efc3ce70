import { expect, test } from 'vitest';
import { changedFile } from '../../src/compare/coverage/changed-file.ts';
import { touchedBy } from '../../src/compare/touched/touched.ts';
import { nameOfState, statesAround } from '../../src/core/screen-states.ts';

const touched = (file, before, after) => touchedBy([changedFile({ file, before, after })].filter(Boolean), []);
const namesOf = (place) => Object.values(statesAround(place)).flat().map(nameOfState).filter(Boolean);
const statesOf = (...edit) => [...new Set(touched(...edit).rules.flatMap(namesOf))].sort();
const selectorsOf = (...edit) => touched(...edit).rules.map(({ selector }) => selector);

test.each([
  ['@media (max-width: 600px)', ['at 600 px', 'at 601 px']],
  ['@media screen and (min-width:48em)', ['at 768 px', 'at 767 px']],
  ['@media (max-width: 767.98px)', ['at 767 px', 'at 768 px']],
  ['@media (width < 40rem)', ['at 639 px', 'at 640 px']],
  ['@media (400px <= width <= 700px)', ['at 400 px', 'at 700 px', 'at 399 px', 'at 701 px']],
  ['@media (max-height: 500px)', ['at a height of 500 px', 'at a height of 501 px']],
  ['@container card (inline-size > 300px)', ['in a container of 301 px', 'in a container of 300 px']],
  ['@media print', ['in print']],
  [
    '@media (prefers-color-scheme: dark) and (max-width: 500px)',
    ['at 500 px, in the dark scheme', 'at 501 px, in the dark scheme'],
  ],
  ['@media (min-width: 0px)', []],
  ['@media (max-width: $tablet)', []],
])('%s', (query, names) => {
  expect(namesOf({ selector: 'p', conditions: [query] })).toEqual(names);
});

test.each([
  ['a:focus-visible', ['on focus']],
  ['input:checked + label:hover', ['on hover', 'when checked']],
  ['button:not(:disabled)', []],
  ['.dark .price', ['in the dark scheme']],
  ['.darkroom', []],
  ['[dir="rtl"] .icon', ['right to left']],
  [String.raw`.md\:hover\:underline`, []],
])('%s', (selector, names) => {
  expect(namesOf({ selector, conditions: [] })).toEqual(names);
});

test('a comment, a reformatting and a change of wording touch nothing', () => {
  const nothing = { rules: [], names: [], scrolls: false, points: false };
  expect(touched('a.css', 'a{color:red}', '\uFEFF/* Links */\r\na {\r\n  color: red;\r\n}\r\n')).toEqual(nothing);
  expect(
    touched('a.html', '<p class="a" style="color: red">One</p>', '<p class="a" style="color: red">Two</p>'),
  ).toEqual(nothing);
  expect(touched('a.js', 'const row = { position: 1 };', 'const row = { position: 2 };')).toEqual(nothing);
  expect(touched('a.js', 'const total = 1;', 'const total = 2;')).toEqual(nothing);
});

test('only what differs in a sheet is touched, in its old place and its new', () => {
  expect(selectorsOf('a.css', '.a, .b { color: red } .c { top: 0 }', '.a, .d { color: red } .c { top: 0 }')).toEqual([
    '.b',
    '.d',
  ]);
  const within = (width) => `@media (max-width: ${width}px) { p { margin: 0 } }`;
  expect(statesOf('a.css', within(500), within(700))).toEqual(['at 500 px', 'at 501 px', 'at 700 px', 'at 701 px']);
  expect(
    selectorsOf(
      'a.css',
      'i { top: 0 } .a { color: red } .b { color: tan }',
      'i { top: 0 } .b { color: tan } .a { color: red }',
    ),
  ).toEqual(['.b', '.a']);
});

test('nested rules, variables and the style of a component are followed', () => {
  const card = (colour) => `.card { &__title { &:hover, &:active { color: ${colour} } } }`;
  expect(selectorsOf('a.scss', card('red'), card('tan'))).toEqual(['.card__title:hover', '.card__title:active']);
  expect(statesOf('a.scss', '$tablet: 700px;', '$tablet: 720px;')).toEqual([
    'at 700 px',
    'at 701 px',
    'at 720 px',
    'at 721 px',
  ]);
  expect(touched('a.css', ':root { --ink: #111 }', ':root { --ink: #222 }').names).toEqual(['--ink']);
  const component = (colour) => `<template><b /></template>\n<style scoped>\nb:focus { color: ${colour} }\n</style>`;
  expect(selectorsOf('A.vue', component('red'), component('tan'))).toEqual(['b:focus']);
});

test('a utility class says its state, on an element that both sides can find', () => {
  const button = (more) => `export default () => <button className="rounded px-2 ${more}">Go</button>;`;
  const edit = ['a.jsx', button('hover:bg-red-500'), button('md:hidden dark:text-white')];
  expect(statesOf(...edit)).toEqual(['at 767 px', 'at 768 px', 'in the dark scheme', 'on hover']);
  expect(selectorsOf(...edit)).toContain('button.rounded.px-2:hover');
});

test('styles and widths in scripts are found', () => {
  const styled = (colour) =>
    `const Link = styled.a\`\n  @media print {\n    &:hover {\n      color: ${colour};\n    }\n  }\n\`;`;
  expect(statesOf('a.js', styled('red'), styled('tan'))).toEqual(['in print, on hover']);
  const narrow = (text) => `if (window.innerWidth < 500) {\n  show('${text}');\n}`;
  expect(statesOf('a.js', narrow('Menu'), narrow('More'))).toEqual(['at 499 px', 'at 500 px']);
});

test('data, pictures and scripts that listen ask for scrolling or pointing', () => {
  expect(touched('rows.json', '[1]', '[2]').scrolls).toBe(true);
  expect(touchedBy([], ['logo.png']).scrolls).toBe(true);
  const tip = (text) => `const TIP = '${text}';\nhelp.addEventListener('mouseenter', show);`;
  expect(touched('a.js', tip('One'), tip('Two'))).toMatchObject({ points: true, scrolls: false });
});

test('the loss of a logical property asks for the other direction, and its gain does not', () => {
  const [logical, physical] = ['p { margin-inline-start: 4px }', 'p { margin-left: 4px }'];
  expect(touched('a.css', logical, physical).rules[0].aspects).toContain('direction');
  expect(touched('a.css', physical, logical).rules[0].aspects).not.toContain('direction');
});
