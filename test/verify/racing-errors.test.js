import path from 'node:path';
import { expect, test } from 'vitest';
import { click, open, reads } from '../support/check.js';
import { makeProject } from '../support/project.js';
import { expectResult, flow, repository } from './support.js';

/** Its script has the fault on the browser's visits to each side that are listed, counted across restarts. */
const page = (visits, fault, note = '') => `const fs = require('node:fs');${note}
let sinceStart = 0;
module.exports = (request, response) => {
  const side = fs.existsSync('head.txt') ? 'head' : 'base';
  const [file, isBrowser] = [process.env.VISITS + side, /Chrome/.test(request.headers['user-agent'])];
  fs.appendFileSync(file, isBrowser ? '.' : '');
  const listed = ${JSON.stringify(visits)}[side] ?? [];
  const isFaulty = listed.includes(fs.statSync(file).size) || (listed.includes('first') && isBrowser && !sinceStart++);
  response.end('<h1>Mail</h1><script>' + (isFaulty ? ${JSON.stringify(fault)} : '') + '</script>');
};`;

function verifyWith(visits, { title = 'Mail', fault = 'null.height' } = {}) {
  const runbook = { env: { VISITS: path.join(makeProject({}), 'visits-') } };
  const { verify, write } = repository({ 'index.cjs': page(visits, fault) }, { runbook });
  write({ 'head.txt': '', 'index.cjs': page(visits, fault, ' // Tidied').replace('Mail', title) });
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
  const result = await verifyWith({ head: [1, 2, 3, 4, 5], base: [2, 3] }, { title: 'Inbox' });
  expect([result.verdict, result.findings[0].code]).toEqual(['failed', 'new_error']);
});

test('an error that both sides have now and then is old', async () => {
  expectResult(await verifyWith({ head: [1], base: [3] }), 'passed', 'preexisting_error');
});

test('an error that the base had once is no change, and one that it always has is', async () => {
  expectResult(await verifyWith({ base: [1] }), 'passed');
  expectResult(await verifyWith({ base: [1, 2] }), 'passed', ['changed', /height.*gone/]);
});

test('a refusal that the head has once fails it', async () => {
  const result = await verifyWith({ head: [1] }, { fault: 'fetch("/unread")' });
  expectResult(result, 'failed', ['new_failed_request', /unread/]);
});

test('a line that the head logs once is a change', async () => {
  const result = await verifyWith({ head: [1] }, { fault: 'console.error("No height")' });
  expectResult(result, 'passed', ['changed', /No height/]);
});

test('an error that takes what another flow has stored fails the head', async () => {
  const inbox = (fault) => `let isStored = false;
module.exports = (request, response) => {
  if (request.method === 'POST') isStored = true;
  const script = isStored && request.method === 'GET' ? '${fault}' : '';
  response.end('<h1>Mail</h1><form method="post"><button>Send</button></form><script>' + script + '</script>');
};`;
  const flows = [flow('send', [open(), click('button')]), flow('read', [open()], reads('Mail'))];
  const { verify, write } = repository({ 'index.cjs': inbox('') }, { flows });
  write({ 'index.cjs': inbox('null.height') });
  const { verdict, findings } = await verify({ reach: false });
  expect([verdict, findings[0].code, findings[0].flow]).toEqual(['failed', 'new_error', 'read']);
});
