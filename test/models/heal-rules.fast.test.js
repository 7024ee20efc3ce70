import { expect, test } from 'vitest';
import { matchByRule } from '../../src/ai/heal-rules.ts';

const BOX = { x: 0, y: 0, width: 80, height: 20 };
const print = (more) => ({
  tag: 'button',
  role: 'button',
  name: 'Save',
  path: '',
  twin: 0,
  twins: 1,
  box: BOX,
  ...more,
});
const field = (more) => print({ tag: 'input', role: 'textbox', name: 'Name', path: 'form', ...more });

function heals(use, selector, fingerprint, { handles = [], remembered } = {}) {
  const fieldType = fingerprint.tag === 'input' ? 'text' : undefined;
  const candidates = [{ fingerprint, handles, fieldType, isControl: fingerprint.tag !== 'ul' }];
  return matchByRule({ use, target: { selector }, candidates }, { remembered }) !== undefined;
}

test.each([
  ['#save', '', true],
  ['button.save', '', true],
  ['[data-testid="save-btn"]', '', true],
  ['form > button:has-text("save")', 'form', true],
  ['#billing .save', 'main form#billing', true],
  ['#billing .save', 'main form#profile', false],
  ['#row-2 >> .save', 'li#row-3', false],
  ['li:has-text("Oat milk") .save', 'li', false],
  ['li:nth-child(2) .save', 'li', false],
  ['.save >> nth=1', '', false],
  ['.save:nth-of-type(2)', '', false],
  ['a#save', '', false],
])('a click on %s, with one Save button in "%s", heals: %s', (selector, path, expected) => {
  expect(heals('click', selector, print({ path }))).toBe(expected);
});

test.each(['#save:not([disabled])', '#save[aria-busy]', '#save.done', '.selected', 'text=Save!', '#save svg'])(
  'a check of %s is about state or content, and is not healed to the bare element',
  (selector) => {
    for (const remembered of [undefined, print()])
      expect(heals('wait_for_selector', selector, print(), { handles: ['save'], remembered })).toBe(false);
  },
);

test('an empty list does not stand in for its rows', () => {
  const list = print({ tag: 'ul', role: 'list', name: '' });
  expect(heals('selector_visible', '#results li', list, { handles: ['results'] })).toBe(false);
  expect(heals('selector_visible', '#Results', list, { handles: ['results'] })).toBe(true);
});

test('the row that took a lost row’s place is another row', () => {
  const row = print({ path: 'ul#cart li', twin: 1, twins: 5 });
  expect(heals('click', '#save-milk', row, { remembered: row })).toBe(false);
  const only = print({ path: 'ul#cart li' });
  expect(heals('click', 'li:has-text("Milk") button', only, { remembered: only })).toBe(false);
});

test('a field is recognised when others are added, and not when one has gone', () => {
  const remembered = field({ twins: 2 });
  expect(heals('type', '#billing-name', field({ twins: 3 }), { remembered })).toBe(true);
  expect(heals('type', '#billing-name', field({ twins: 1 }), { remembered })).toBe(false);
});
