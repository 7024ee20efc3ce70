import { describe, expect, test } from 'vitest';
import { addressMayWrite, requestMayWrite } from '../../src/core/writes.ts';

describe('the rule', () => {
  test('tells an address that acts from one that shows', () => {
    const acting = [
      ...['/deleteItem?id=1', '/cart/clear', '/admin/reset-database', '/session/end', '/users/sign_out', '/#/logout'],
      ...['/index.php?page=logout', '/?delete=4', '/shop?add-to-cart=7', '/todo/3/complete', '/delete.php?id=1'],
      ...['/delete-all-of-my-items', '/cart/add?id=3', '/sign/out', '/items/3?_method=DELETE', '/block.php?id=1'],
    ];
    const showing = [
      ...['/', '/posts/create', '/posts/3/edit', '/reset-password', '/blog/how-to-remove-tea-stains', '/archive/2020'],
      ...['/search?q=delete', '/login?next=/logout', '/icons/delete.svg', '/clearance', '/order/3', '/drag-and-drop'],
      ...['/password/reset', '/address?id=1', '/settings?page=2', '/blocks/3', '/lock'],
    ];
    expect([...acting, ...showing].filter((address) => addressMayWrite(address))).toEqual(acting);
  });

  test.each([
    [false, { query: '{ items { id } }' }],
    [false, [{ query: '# a mutation\nquery Items($a: String = "} mutation") { items { mutation } }' }]],
    [true, { query: 'mutation { wipe }' }],
    [true, { query: 'query A { a } mutation B { wipe }', operationName: 'B' }],
    [true, [{ query: '{ a }' }, { query: 'mutation { wipe }' }]],
    [true, { query: 'DELETE FROM items' }],
    [true, { extensions: { persistedQuery: {} } }],
    [true, { name: 'Ada' }],
  ])('a POST may write: %s, with %j', (mayWrite, body) => {
    expect(requestMayWrite('POST', '/graphql', JSON.stringify(body))).toBe(mayWrite);
  });
});
