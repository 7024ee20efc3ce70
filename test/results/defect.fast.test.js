import { expect, test } from 'vitest';
import { toDefect } from '../../src/core/defect.ts';

const refused = (address) => new Error(`connect ECONNREFUSED ${address}`);

test.each([
  [new AggregateError([refused('::1:80'), refused('127.0.0.1:80')]), /^connect ECONNREFUSED ::1:80; connect \w+ 127/],
  [new Error('', { cause: refused('::1:80') }), /^connect ECONNREFUSED/],
  [Object.assign(new Error(), { name: 'SuppressedError', error: refused('b'), suppressed: refused('a') }), /a; .* b$/],
  [Object.assign(new Error(), { code: 'EPIPE' }), /^EPIPE$/],
  [new TypeError(), /^TypeError at /],
  [undefined, /gave no reason/],
])('an error with no message of its own still names a cause (%#)', (error, message) => {
  expect(toDefect(error).message).toMatch(message);
});
