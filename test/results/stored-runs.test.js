import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { fakePrograms } from '../support/files.js';
import { deadPid } from '../support/processes.js';
import { looksee, makeProject } from '../support/project.js';
import { makeCapture, makeCell, makeRun, runId, START } from '../support/stored-runs.js';
import { HAS_TERMINAL, startAtTerminal } from '../support/terminal.js';

const ESCAPE = '\x1b[2J';
const request = (url, status, outcome, at) => ({ url, method: 'GET', status, outcome, at: START + at, durationMs: 5 });
const stored = (run) => ({ [`.looksee/runs/${run.id}/run.json`]: run });

const FAILED = makeRun(2, {
  verdict: 'failed',
  cells: [
    makeCell('login', [
      makeCapture({
        outcome: 'failed',
        steps: [{ action: 'click', target: '#save', status: 'failed', reason: `Gone${ESCAPE}`, at: START + 1000 }],
        console: [
          { type: 'log', text: 'ready', at: START },
          { type: 'error', text: `Boom${ESCAPE}`, at: START + 8000, sourceUrl: 'app.js', line: 3 },
        ],
        requests: [
          request('/ok', 200, 'finished', 500),
          request('/left', 0, 'cancelled', 600),
          request('/dropped', 0, 'dropped', 700),
          request(`/api/BOOM${ESCAPE}`, 500, 'finished', 7000),
        ],
        artifacts: { trace: 'login/trace.zip', screenshot: 'login/end.png' },
      }),
    ]),
    makeCell('pay', []),
  ],
  findings: [
    {
      code: 'selector_not_found',
      blocking: true,
      flow: 'login',
      step: 1,
      summary: `${'long '.repeat(2000)}end${ESCAPE}`,
      hint: 'Look.',
      causes: [{ code: 'request', summary: `A 500${ESCAPE}` }],
    },
  ],
});

const projectWithRuns = (files = {}) =>
  makeProject({ ...stored(makeRun(1)), ...stored(FAILED), [`.looksee/runs/${FAILED.id}_trace.zip`]: '', ...files });

describe('show', () => {
  const show = async (...args) => (await looksee(projectWithRuns(), ['show', '--json', ...args])).json;

  test('gives the newest finished run in full, with the artifacts that exist', async () => {
    const root = projectWithRuns(stored(makeRun(3, { status: 'running' })));
    const { json } = await looksee(root, ['show', '--json']);
    expect(json).toMatchObject({ execution_id: FAILED.id, verdict: 'failed', findings: FAILED.findings });
    expect(json.artifacts).toEqual({ trace: path.join(root, '.looksee/runs', `${FAILED.id}_trace.zip`) });
    expect((await looksee(root, ['show'])).stdout).toMatch(
      /pay did not run[\s\S]*step 1[\s\S]*long end\n {2}cause: A 500/,
    );
    expect((await show(runId(1))).verdict).toBe('passed');
  });

  test('gives the logs, and counts as failed only what the page did not cancel', async () => {
    const { console_logs, network_requests, failed_requests } = await show('--console', '--network');
    expect(console_logs[1]).toMatchObject({ type: 'error', source_url: 'app.js', line: 3 });
    expect([network_requests.length, failed_requests.map(({ status }) => status)]).toEqual([4, [0, 500]]);
  });

  test.each([
    [['--timeline'], 'console network network network step network console'],
    [['--timeline', '--console'], 'console step console'],
    [['--timeline', '--last', '1.5'], 'network console'],
    [['--filter', 'boom'], 'network console'],
  ])('%j gives entries in order', async (args, kinds) => {
    expect((await show(...args)).map(({ kind }) => kind).join(' ')).toBe(kinds);
  });

  test.each([[[]], [['--timeline']], [['--console', '--network']]])(
    '%j prints no escape code of a page',
    async (args) => {
      const { stdout } = await looksee(projectWithRuns(), ['show', ...args]);
      expect(stdout).toContain('500');
      expect(stdout).not.toContain('\x1b');
    },
  );

  test.each([
    [[runId(9)], 'artifact_not_found'],
    [['../../package'], 'artifact_not_found'],
    [['--last', 'soon'], 'invalid_arguments'],
  ])('refuses %j', async (args, error) => {
    expect(await show(...args)).toMatchObject({ error, exit_code: 2 });
  });

  test.runIf(HAS_TERMINAL)('serves the trace viewer at a terminal until Ctrl-C', async () => {
    // These keep the viewer from opening a tab on the tester's desktop.
    const env = { PWTEST_UNDER_TEST: '1', PATH: `${fakePrograms({ 'xdg-open': '' })}:${process.env.PATH}` };
    const terminal = startAtTerminal(projectWithRuns(), ['show'], env);
    const [, address] = await terminal.sees(/The trace is at (\S+) until/);
    expect(await (await fetch(address)).text()).toContain('Trace Viewer');
    terminal.type('\x03');
    expect(await terminal.exit).toBe(0);
    await expect(fetch(address)).rejects.toThrow();
  });
});

describe('list and status', () => {
  test('an empty project has no runs', async () => {
    const root = makeProject();
    expect((await looksee(root, ['list'])).stdout).toBe('No runs are stored.\n');
    expect((await looksee(root, ['status', '--json'])).json).toEqual({
      runner: 'local',
      config_found: false,
      engine_installed: true,
      chromium_installed: true,
      last_run: null,
    });
    expect((await looksee(root, ['show', '--json'])).json.error).toBe('artifact_not_found');
    expect((await looksee(root, ['status', runId(1), '--json'])).json.error).toBe('status_lookup_failed');
    expect(fs.readdirSync(root)).toEqual([]);
  });

  test('list has no run for stray files, and warns of a damaged one', async () => {
    const strays = { [`.looksee/runs/${runId(3)}_console.json`]: [], [`.looksee/runs/${runId(4)}/run.json`]: '{' };
    const { json, stderr } = await looksee(projectWithRuns(strays), ['list', '--json']);
    expect(json.runs.map(({ execution_id }) => execution_id)).toEqual([runId(2), runId(1)]);
    expect(stderr).toContain(`${runId(4)} is damaged`);
  });

  test('the last run is never a look, nor a pass from before an interrupted run', async () => {
    const killed = makeRun(3, { status: 'running', pid: deadPid() });
    const root = makeProject({ ...stored(makeRun(1)), ...stored(killed), ...stored(makeRun(4, { kind: 'look' })) });
    const { json } = await looksee(root, ['status', '--json']);
    expect(json.last_run).toMatchObject({ execution_id: killed.id, passed: false, verdict: 'unverified' });
  });

  test("Verfix's own runs open, after their project has moved", async () => {
    const id = runId(1);
    const timestamp = new Date(START).toISOString();
    const record = {
      executionId: id,
      status: 'completed',
      task: 'checkout',
      passed: false,
      assertions: [{ type: 'text_visible', passed: false, error: 'No "Paid"', failure_type: 'text_mismatch' }],
      network_requests: [{ url: '/pay', method: 'POST', status: 0, timing_ms: 1, timestamp }],
      artifacts: { trace: `/old/place/${id}_trace.zip` },
      ai_summary: { confidence: 1 },
      completed_at: timestamp,
    };
    const root = makeProject({
      'verfix.config.json': {},
      [`.verfix/runs/${id}.json`]: record,
      [`.verfix/runs/${id}_trace.zip`]: '',
      [`.verfix/runs/${id}_console.json`]: [],
      [`.verfix/runs/${id}/step.png`]: '',
    });
    const call = (...args) => looksee(root, args);
    expect((await call('list')).stdout).toMatch(new RegExp(`^✗ failed +${id} .*checkout\n$`));
    expect((await call('show')).stdout).toMatch(/text_mismatch[\s\S]*No "Paid"/);
    expect((await call('show', '--network', '--json')).json.failed_requests).toEqual(record.network_requests);
    expect((await call('status', '--json')).json.last_run).toMatchObject({ execution_id: id, completed_at: timestamp });
    const trace = path.join(root, '.verfix/runs', `${id}_trace.zip`);
    expect((await call('status', id, '--json')).json).toMatchObject({ ...record, artifacts: { trace } });
  });
});
