import { expect, test } from 'vitest';
import { isSecretValue, lineValues, operationOf, sentValues } from '../../src/browser/capture/bodies.ts';
import { withoutRandomIds } from '../../src/core/random-ids.ts';

test.each([
  [{ operationName: 'Tides', query: '{ a }' }, 'Tides'],
  [{ operationName: null, query: '\n  query Tides($day: Int) { a }' }, 'Tides'],
  [{ query: '{ harbours { name } }' }, 'harbours'],
  [{ query: 'herring' }, undefined],
  [null, undefined],
])('the operation of %j is %s', (body, name) => {
  expect(operationOf(JSON.stringify(body))).toBe(name);
});

test.each([
  ['session.role', 'reader', false],
  ['session.id', 'k3-91', true],
  ['tokens.access', 'abcdefgh', true],
  ['user.pin', 4821, true],
  ['card[cvc]', '123', true],
  ['keys[0]', 'abc', true],
  ['usage.tokens', 12, false],
])('whether %s = %s is a secret: %s', (path, value, isSecret) => {
  expect(isSecretValue([path, value])).toBe(isSecret);
});

test('an id is known after a prefix too', () => {
  expect(withoutRandomIds('/orders/ord_5f0c6b1e-2a4d-4c8e-9b7a-0d3e5f6a7b8c')).toBe('/orders/ord_:id');
});

test.each([
  ['recovery-codes.txt', 'k3-91', []],
  ['people.csv', 'name,API key\nKit,k3-91', []],
  ['setup.txt', 'Harbour\npassword=k3-91-xx', ['Harbour']],
])('what is read of the download %s holds no secret', (name, text, lines) => {
  expect(lineValues(name, text, 10).map(([, line]) => line)).toEqual(lines);
});

test("a mutation's variables are values, and its text is not", () => {
  const body = JSON.stringify({ query: 'mutation { moor }', variables: { berth: 4 } });
  expect(Object.fromEntries(sentValues(body, 'application/json'))).toEqual({ query: undefined, 'variables.berth': 4 });
});
