import path from 'node:path';
import { expect, test } from 'vitest';
import { makeProject } from '../support/project.js';
import { expectResult, repository } from './support.js';

/** Its script throws on the browser's visits to each side that are listed, counted across restarts. */
const page = (visits, note = '') => `const fs = require('node:fs');${note}
let sinceStart = 0;
module.exports = (request, response) => {
  const side = fs.existsSync('head.txt') ? 'head' : 'base';
  const [file, isBrowser] = [process.env.VISITS + side, /Chrome/.test(request.headers['user-agent'])];
  fs.appendFileSync(file, isBrowser ? '.' : '');
  const listed = ${JSON.stringify(visits)}[side] ?? [];
  const throws = listed.includes(fs.statSync(file).size) || (listed.includes('first') && isBrowser && !sinceStart++);
  response.end('<h1>Mail</h1><script>' + (throws ? 'null.height' : '') + '</script>');
};`;

function verifyWith(visits, title = 'Mail') {
  const runbook = { env: { VISITS: path.join(makeProject({}), 'visits-') } };
  const { verify, write } = repository({ 'index.cjs': page(visits) }, { runbook });
  write({ 'head.txt': '', 'index.cjs': page(visits, ' // Tidied').replace('Mail', title) });
  return verify({ reach: false });
}

test('an error that the head has once is neither a failure nor a pass', async () => {
  const result = await verifyWith({ head: [1] });
  expectResult(result, 'unverified', ['error_not_repeated', /1 of 4 captures.*height/]);
  expect(result.defects.map(({ code }) => code)).toEqual(['error_not_repeated']);
});

test.each([
  ['now and then', [1, 4]],
  ['on the first visit after each start', ['first']],
])('an error that the head has %s fails it', async (_, head) => {
  expectResult(await verifyWith({ head }), 'failed', 'new_error');
});

test('an error that the head always has is new, though a later capture of the base has it', async () => {
  const result = await verifyWith({ head: [1, 2, 3, 4, 5], base: [2, 3] }, 'Inbox');
  expect([result.verdict, result.findings[0].code]).toEqual(['failed', 'new_error']);
});

test('an error that both sides have now and then is old', async () => {
  expectResult(await verifyWith({ head: [1], base: [3] }), 'passed', 'preexisting_error');
});

test('an error that the base had once is no change, and one that it always has is', async () => {
  expectResult(await verifyWith({ base: [1] }), 'passed');
  expectResult(await verifyWith({ base: [1, 2] }), 'passed', ['changed', /height.*gone/]);
});
