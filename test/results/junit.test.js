import { afterAll, beforeAll, expect, test } from 'vitest';
import { findBrowser } from '../../src/browser/launch/executable.ts';
import { loadPlaywright } from '../../src/browser/playwright.ts';
import { junitReport } from '../../src/report/junit.ts';
import { makeCapture, makeCell, makeRun } from '../support/stored-runs.js';

let browser;
let page;

beforeAll(async () => {
  const executablePath = await findBrowser({ headless: true }, process.env);
  browser = await loadPlaywright().chromium.launch({ executablePath });
  page = await browser.newPage();
});
afterAll(() => browser?.close());

/** The report as a strict XML parser reads it. */
function parsed(run) {
  return page.evaluate(
    (xml) => {
      const report = new DOMParser().parseFromString(xml, 'text/xml');
      const problem = report.querySelector('parsererror');
      if (problem) throw new Error(problem.textContent);
      const cases = [...report.querySelectorAll('testcase')];
      return {
        totals: ['tests', 'failures', 'errors'].map((name) => Number(report.documentElement.getAttribute(name))),
        cases: cases.map((one) => [one.getAttribute('name'), one.firstElementChild?.tagName]),
        text: report.documentElement.textContent,
      };
    },
    junitReport(makeRun(1, run)),
  );
}

const ended = (...outcomes) => outcomes.map((outcome, index) => makeCapture({ outcome, attempt: index + 1 }));
const finding = (fields) => ({ code: 'text_mismatch', blocking: true, summary: 'Wrong.', hint: 'Look.', ...fields });

test('each cell is a case with its own outcome', async () => {
  const { totals, cases, text } = await parsed({
    cells: [
      makeCell('login', ended('passed')),
      makeCell('login', ended('failed'), 'phone'),
      makeCell('retried', ended('failed', 'passed')),
      makeCell('pay', ended('passed')),
      makeCell('pay', ended('unverified'), 'phone'),
      makeCell('never', []),
    ],
    findings: [
      finding({ flow: 'login', viewport: 'phone', causes: [{ code: 'request', summary: 'A 500.' }] }),
      finding({ flow: 'retried', code: 'flaky', blocking: false }),
    ],
    defects: [{ code: 'browser_died', flow: 'pay', message: 'It died.', hint: 'Again.' }],
  });
  expect(cases).toEqual([
    ['login', undefined],
    ['login @phone', 'failure'],
    ['retried', 'system-out'],
    ['pay', undefined],
    ['pay @phone', 'error'],
    ['never', 'error'],
  ]);
  expect(totals).toEqual([6, 1, 2]);
  expect(text).toMatch(/cause: A 500\.[\s\S]*It died\./);
});

test('a flow that passed only some of its repetitions is an error', async () => {
  expect((await parsed({ rounds: 3 })).cases).toEqual([['login', 'error']]);
});

test("the run's own findings and defects are cases too", async () => {
  const { cases } = await parsed({
    findings: [finding({ code: 'source_edit_blocked' })],
    defects: [{ code: 'interrupted', message: 'Stopped.', hint: 'Again.' }],
  });
  expect(cases.slice(1)).toEqual([
    ['(run) source_edit_blocked', 'failure'],
    ['(run) interrupted', 'error'],
  ]);
});

test('any text of a page stays text in valid XML', async () => {
  const markup = '</failure><a b="c">&amp;]]> 😀';
  const odd = `${markup}\0\x0b\x1b[31m\ud800\uffff`;
  const { cases, text } = await parsed({
    cells: [makeCell(odd, ended('failed'))],
    findings: [finding({ flow: odd, summary: odd, domSnippet: odd })],
  });
  expect(cases).toEqual([[`${markup}\ufffd\ufffd`, 'failure']]);
  expect(text).toContain(`element: ${markup}`);
});
