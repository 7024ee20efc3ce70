// The search compares the sides before its budget is spent, where that may settle the verdict.
import { expect, test } from 'vitest';
import { expectResult } from '../verify/support.js';
import { changedApp, FRAME, tried } from './support.js';

const IDLE = Array.from({ length: 20 }, (_, index) => `<button>${'x'.repeat(index + 1)}</button>`).join('');

/** Also resolves to how many paths were tried. */
async function verified(files) {
  const app = changedApp({ 'frame.js': FRAME, ...files });
  let tries = 0;
  app.services.emit = ({ text }) => {
    if (text?.startsWith('Trying')) tries++;
  };
  return { result: await app.verify(), tries };
}

const form = (action, name) => `<form method="post" action="${action}"><button>${name}</button></form>`;

test('a new error in the changed code ends the search, though the lines after it have not run', async () => {
  const { result, tries } = await verified({
    'server.js': `require('./frame.js')({
  'GET /': () => '${IDLE}${form('/close', 'Close')}',
  'POST /close': () => {
    «¦missing.call();»
    if (process.pid) {
      return '«Closed¦Shut»';
    }
  },
});`,
  });
  expectResult(result, 'failed', ['new_error_page', /POST \/close answered 500/], 'change_not_exercised');
  expect(tries).toBeLessThan(4);
});

test('an error that the base has too does not: the search goes on, and finds the new one', async () => {
  const { result } = await verified({
    'server.js': `require('./frame.js')({
  'GET /': () => '${form('/first', 'First')}${form('/next', 'Next')}',
  'POST /first': () => {
    return «missing.one¦missing.two»;
  },
  'POST /next': () => '${form('/last', 'Last')}',
  'POST /last': () => {
    return «'Done'¦absent.word»;
  },
});`,
  });
  expect(result.verdict).toBe('failed');
  expect(result.findings.filter(({ blocking }) => blocking)).toMatchObject([
    { summary: expect.stringContaining('POST /last') },
  ]);
  expect(tried(result)).toEqual([...new Set(tried(result))]);
});

test('a word too short to look for is seen by comparing, as soon as its page is reached', async () => {
  const { result, tries } = await verified({
    'receipt.ejs': '<h1>«Paid¦Owed» <%= sum %></h1>',
    'server.js': `const render = (name) => require('node:fs').readFileSync(name + '.ejs', 'utf8').replace(/<%.*%>/, '4');
require('./frame.js')({
  'GET /': () => '${IDLE}${form('/pay', 'Pay')}',
  'POST /pay': () => render('receipt'),
});`,
  });
  expectResult(result, 'passed', ['changed', /"Paid 4" → "Owed 4"/]);
  expect(tries).toBeLessThan(4);
});

test('a style rule whose class no file gives ends the search soon, and is named as the cause', async () => {
  const { result, tries } = await verified({
    'look.css': '.seed-trays {\n  top: «1¦2»px;\n}',
    'server.js': `require('./frame.js')({
  'GET /': () => '<style>' + require('node:fs').readFileSync('look.css') + '</style><h1>Seed trays</h1>${IDLE}',
});`,
  });
  expect(result.defects).toMatchObject([
    { code: 'change_unseen', message: expect.stringContaining('No other file has the class') },
  ]);
  expect(tries).toBeLessThan(16);
});

test("an error in a template's handler ends the search too", async () => {
  const { result, tries } = await verified({
    'till.ejs': `<%= sum %><button onclick="«return¦returns» confirm('Empty it?')">Empty</button>${IDLE}`,
    'server.js': `const render = (name) => require('node:fs').readFileSync(name + '.ejs', 'utf8').replace(/<%.*%>/, '4');
require('./frame.js')({
  'GET /': () => '<a href="/till">Till</a>',
  'GET /till': () => render('till'),
});`,
  });
  expect([result.verdict, result.findings[0].code]).toEqual(['failed', 'new_error']);
  expect(tries).toBeLessThan(4);
});
