import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { run } from '../../src/index.ts';
import { serveApp } from '../support/app.js';
import { greenProject, seesText, waitingProject } from '../support/flows.js';
import { descendantsOf, eventually, stillAlive } from '../support/processes.js';
import { looksee, makeProject, startLooksee } from '../support/project.js';

async function startWaitingRun() {
  const { folder, arrived } = await waitingProject();
  const started = startLooksee(folder, ['run']);
  await arrived;
  const browser = descendantsOf(started.child.pid);
  expect(browser).not.toEqual([]);
  return { folder, browser, ...started };
}

test('an interrupt is unverified, and ends the browser', async () => {
  const { child, finished, browser } = await startWaitingRun();
  child.kill('SIGINT');
  const { exit, json } = await finished;
  expect([exit, json.verdict, json.error, json.failures]).toEqual([2, 'unverified', 'interrupted', []]);
  await eventually(() => expect(stillAlive(browser)).toEqual([]));
});

test('a killed browser is a defect, not a failure of the app', async () => {
  const { finished, browser } = await startWaitingRun();
  for (const pid of stillAlive(browser)) process.kill(pid, 'SIGKILL');
  const { exit, json } = await finished;
  expect([exit, json.error, json.failures]).toEqual([2, 'browser_died', []]);
});

test('no browser survives SIGKILL, and the run reads as interrupted', async () => {
  const { child, finished, browser, folder } = await startWaitingRun();
  child.kill('SIGKILL');
  await finished;
  await eventually(() => expect(stillAlive(browser)).toEqual([]));
  expect((await looksee(folder, ['list'])).stdout).toMatch(/interrupted/);
});

test('an app that is down is unverified, with its address', async () => {
  const { url, server } = await serveApp({});
  server.close();
  const { exit, json } = await looksee(makeProject(), ['run', '--url', url]);
  expect([exit, json.error]).toEqual([2, 'app_unreachable']);
  expect(json.message).toContain(url);
});

test('eight runs at once in one project all finish whole', async () => {
  const folder = await greenProject();
  const results = await Promise.all(Array.from({ length: 8 }, () => looksee(folder, ['run'])));
  expect(results.map(({ exit }) => exit)).toEqual(Array(8).fill(0));
  expect(new Set(results.map(({ json }) => json.execution_id)).size).toBe(8);
  for (const { json } of results) expect(fs.statSync(json.trace_path).size).toBeGreaterThan(0);
});

test.each([
  [['run', '--no-such-flag'], 'invalid_arguments'],
  [['run', '--timeout', 'soon'], 'invalid_arguments'],
  [['run', '--url', 'http://127.0.0.1:1', '--base-url', 'http://127.0.0.1:2'], 'conflicting_url_flags'],
  [['run'], 'config_not_found'],
])('a pipe gets one JSON document from %j', async (args, error) => {
  const { exit, json } = await looksee(makeProject(), args);
  expect([exit, json.error, json.verdict, json.defects.length]).toEqual([2, error, 'unverified', 1]);
});

test('--junit writes a report, and pretty output names the failure', async () => {
  const folder = await greenProject({}, { flows: [seesText('home', 'Hello'), seesText('other', 'Goodbye')] });
  const { exit, stdout } = await looksee(folder, ['run', '--junit', 'reports/junit.xml', '-o', 'pretty']);
  expect(exit).toBe(1);
  expect(stdout).toMatch(/other[\s\S]*"Goodbye" is missing[\s\S]*FAILED 2 flows.*1 passed, 1 failed/);
  expect(fs.readFileSync(path.join(folder, 'reports/junit.xml'), 'utf8')).toMatch(/tests="2" failures="1"/);
});

test('the library resolves to the result, or to a refusal', async () => {
  const cwd = await greenProject();
  const events = [];
  const result = await run({ cwd, full: true, onEvent: ({ type }) => events.push(type) });
  expect([result.verdict, result.raw.assertions[0].passed]).toEqual(['passed', true]);
  expect(events).toEqual(['run_started', 'flow_started', 'flow_finished']);
  expect(await run({ cwd, flow: 'missing' })).toMatchObject({ error: 'flow_not_found', exit_code: 2 });
});
