import { expect, test } from 'vitest';
import { isSecretValue, operationOf } from '../../src/browser/capture/bodies.ts';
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
  ['user.pin', 'four', true],
])('whether %s = %s is a secret: %s', (path, value, isSecret) => {
  expect(isSecretValue([path, value])).toBe(isSecret);
});

test('an id is known after a prefix too', () => {
  expect(withoutRandomIds('/orders/ord_5f0c6b1e-2a4d-4c8e-9b7a-0d3e5f6a7b8c')).toBe('/orders/ord_:id');
});
