import { expect, test } from 'vitest';
import { html } from '../support/app.js';
import { open, reads } from '../support/check.js';
import { flow, twoApps } from './support.js';

const OLD_FAULTS = '<link rel="stylesheet" href="/font.css"><script>console.error("No analytics")</script>';
const page = (body) => ({ '/': html(body) });
const config = { timeout: 3000, flows: [flow('total', [open()], reads('Total: 19'))] };

async function failureWith(base, head) {
  const { verify } = await twoApps(page(base), page(head), config);
  const { findings } = await verify({ reach: false });
  return findings[0];
}

test('a failed request or an error that the base passes with is not told as the cause', async () => {
  const { code, summary, hint } = await failureWith(`${OLD_FAULTS}Total: 19`, `${OLD_FAULTS}Total: 0`);
  expect(code).toBe('text_mismatch');
  expect(summary + hint).not.toMatch(/cause|font|analytics|first/i);
});

test.each([
  ['only the head has', 'Total: 19'],
  ['the base fails with too', `${OLD_FAULTS}Total: 0`],
])('one that %s is told', async (_, base) => {
  const { summary } = await failureWith(base, `${OLD_FAULTS}Total: 0`);
  expect(summary).toMatch(/Cause: No analytics.*Cause: GET \/font.css answered 404/);
});
