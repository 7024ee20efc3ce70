// A page that crashes on both sides has run its changed lines, and has shown nothing of them.
import { expect, test } from 'vitest';
import { changedApp, FRAME } from '../reach/support.js';

const ledger = ({ rate = '19', home = '1', report = '2' }) =>
  changedApp({
    'frame.js': FRAME,
    'server.js': `const rate = ${rate};
require('./frame.js')({
  'GET /': () => '<a href="/report">Report</a> <a href="/sums">Sums</a> <form action="/report"><button>Print report</button></form>',
  'GET /sums': () => {
    const sum = ${home};
    return '<p>' + Math.sign(sum * rate) + '</p>';
  },
  'GET /report': () => {
    const total = ${report};
    return { status: 500, html: 'Incident ' + require('node:crypto').randomUUID() };
  },
});`,
  });

test('an edit that runs only there is unseen', async () => {
  const { verdict, defects, coverage } = await ledger({ home: '«1¦3»', report: '«2¦-2»' }).verify();
  expect(coverage).toMatchObject({ changed_lines: 2, executed_lines: 1 });
  expect([verdict, defects.map(({ code }) => code)]).toEqual(['unverified', ['change_unseen']]);
});

test('what the other pages and the start have run still counts', async () => {
  const { verdict, coverage } = await ledger({ rate: '«19¦20»', home: '«1¦3»' }).verify({ reach: false });
  expect([verdict, coverage]).toMatchObject(['passed', { changed_lines: 2, executed_lines: 2 }]);
});
