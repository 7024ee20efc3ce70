// Every presenter is given the same stored runs, and must say the same of each run and of each flow.
import path from 'node:path';
import { expect, test } from 'vitest';
import { runOriginOf } from '../../src/core/order.ts';
import { decideOnRun } from '../../src/operations/hook/decision.ts';
import { junitReport } from '../../src/report/junit.ts';
import { markdownReport } from '../../src/report/markdown.ts';
import { runResult } from '../../src/report/run-result.ts';
import { wholeVerifyResult } from '../../src/report/verify-result.ts';
import { RunStore } from '../../src/store/runs.ts';
import { entrances } from '../support/in-process.js';
import { makeProject } from '../support/project.js';
import { makeCapture, makeCell, makeRun } from '../support/stored-runs.js';

const played = (flow, ...outcomes) =>
  makeCell(
    flow,
    outcomes.map((outcome, index) => makeCapture({ outcome, round: index + 1 })),
  );
const compared = (flow, base, head) =>
  makeCell(flow, [makeCapture({ side: 'base', outcome: base }), makeCapture({ outcome: head })]);
const finding = (code, flow, blocking = true) => ({ code, flow, blocking, summary: `It is ${code}.`, hint: 'Fix it.' });
const defect = (code, flow) => ({ code, flow, message: `It is ${code}.`, hint: 'Try again.' });
const home = compared('home', 'passed', 'passed');

/** Each: the stored run, and what every presenter must say of its flows. */
const RUNS = {
  'a pass': [{ cells: [home] }, { home: 'passed' }],
  'a failed assertion': [
    {
      verdict: 'failed',
      cells: [home, compared('cart', 'passed', 'failed')],
      findings: [finding('text_mismatch', 'cart')],
    },
    { home: 'passed', cart: 'failed' },
  ],
  'a new error in a flow whose assertions pass': [
    { verdict: 'failed', cells: [home], findings: [finding('new_error', 'home')] },
    { home: 'failed' },
  ],
  'a failed criterion': [
    {
      kind: 'run',
      verdict: 'failed',
      cells: [played('home', 'passed')],
      findings: [finding('criterion_failed', 'home')],
    },
    { home: 'failed' },
  ],
  'a crawled route that fails on both sides': [
    { cells: [home, compared('/old', 'failed', 'failed')], findings: [finding('changed', '/old', false)] },
    { home: 'passed', '/old': 'passed' },
  ],
  'a flow that both passes and fails': [
    {
      kind: 'run',
      rounds: 2,
      verdict: 'failed',
      cells: [played('home', 'passed', 'failed')],
      findings: [finding('flaky', 'home')],
    },
    { home: 'flaky' },
  ],
  'a flow that never ran': [
    { verdict: 'unverified', cells: [home, makeCell('cart', [])], defects: [defect('browser_died', 'cart')] },
    { home: 'passed', cart: 'unverified' },
  ],
  'a base that was not checked': [
    {
      verdict: 'unverified',
      cells: [compared('home', 'unverified', 'passed')],
      defects: [defect('browser_died', 'home')],
    },
    { home: 'unverified' },
  ],
  'a change that was not seen': [
    { verdict: 'unverified', cells: [home], defects: [defect('change_unseen')] },
    { home: 'passed' },
  ],
  'a failure beside a defect': [
    { verdict: 'failed', cells: [home], findings: [finding('new_error', 'home')], defects: [defect('change_unseen')] },
    { home: 'failed' },
  ],
};

const byFlow = (flows) => Object.fromEntries(flows.map(({ flow, verdict }) => [flow, verdict]));
const JUNIT = { passed: undefined, failed: 'failure', flaky: 'failure', unverified: 'error' };

test.each(Object.entries(RUNS))('all presenters agree on %s', async (_, [fields, flows]) => {
  const cwd = makeProject();
  const run = makeRun(1, { kind: 'verify', ...fields });
  const store = new RunStore(path.join(cwd, '.looksee'));
  await store.write(run);
  const stored = { run, runsRoot: store.root, command: 'looksee' };
  const { cli, tool, http } = await entrances(cwd);
  const isVerify = run.kind === 'verify';

  const [waited, shown] = [await cli('wait', run.id, '--json'), (await cli('show', '--json')).json];
  const [status, detail] = [
    isVerify && (await tool('verify_status', { run_id: run.id })),
    await http(`/api/runs/${run.id}`),
  ];
  const [junit, hook] = [junitReport(run), decideOnRun(stored, {})];
  const verdicts = {
    terminal: /^(PASSED|FAILED|UNVERIFIED) /m.exec((await cli('wait', run.id, '-o', 'pretty')).text)[1].toLowerCase(),
    exitCode: ['passed', 'failed', 'unverified'][waited.exit],
    json: waited.json.verdict,
    show: shown.verdict,
    list: (await cli('list', '--json')).json.runs[0].verdict,
    junit: /<failure/.test(junit) ? 'failed' : /<error/.test(junit) ? 'unverified' : 'passed',
    markdown: /Looksee: (\w+)/.exec(markdownReport(wholeVerifyResult(stored)))[1],
    hook: hook.passed ? 'passed' : hook.blocks ? 'failed' : 'unverified',
    dashboard: detail.row.state,
    ...(isVerify && { mcp: status.verdict, mcpWait: (await tool('verify_wait', { run_id: run.id })).verdict }),
  };
  expect(verdicts).toEqual(Object.fromEntries(Object.keys(verdicts).map((name) => [name, run.verdict])));

  for (const listed of [runResult(stored).flows, shown.flows, detail.behaviours, ...(isVerify ? [status.cells] : [])]) {
    expect(byFlow(listed)).toEqual(flows);
  }
  for (const [flow, outcome] of Object.entries(flows)) {
    expect(new RegExp(`name="${flow}" time="[\\d.]+">(?:<(failure|error))?`).exec(junit)[1]).toBe(JUNIT[outcome]);
  }
});

test("a person's run is the newest, whatever its session is called", async () => {
  const cwd = makeProject();
  const store = new RunStore(path.join(cwd, '.looksee'));
  await store.write(makeRun(1));
  await store.write(makeRun(2, { origin: runOriginOf({ session: 'fix' }, 'direct') }));
  await store.write(makeRun(3, { origin: runOriginOf({ session: 'fix', checksRepair: true }, 'direct') }));
  expect((await (await entrances(cwd)).cli('show', '--json')).json.execution_id).toBe(makeRun(2).id);
});
