import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { X11Screen } from '../../src/app/native/x11-screen.ts';
import { privateScreen } from '../../src/app/native/xvfb.ts';
import { startSupervised } from '../../src/host/supervised.ts';
import { Teardown } from '../../src/host/teardown.ts';
import { makeContext } from '../support/context.js';
import { judging, scriptedModel } from '../support/model.js';
import { eventually } from '../support/processes.js';
import { CONFIG, looksee, writeFiles } from '../support/project.js';
import { makeRepository } from '../support/starting.js';

const runbook = { modality: 'native', serve: { cmd: 'sh app.sh' } };
const showing = (text, more = '-title Till') => ({ 'app.sh': `xmessage -geometry 300x120 ${more} "${text}"` });
const titled = { id: 'title', assertions: [{ type: 'title_contains', value: 'till' }] };

function till(flows, env) {
  const cwd = makeRepository({ ...showing('Total 42'), [CONFIG]: { runbook, flows } });
  const ask = async (files, ...args) => {
    writeFiles(cwd, files);
    return (await looksee(cwd, args, env)).json;
  };
  return { cwd, ask };
}
const codes = ({ findings }) => findings.map(({ code }) => code).filter((code) => code !== 'runbook_bootstrapped');

test('a window that draws the same passes, and one that draws otherwise is a change that a model judges', async (context) => {
  const { env, requests } = await scriptedModel(context, [judging('fail')]);
  const { ask } = till(undefined, env);
  const same = await ask({ 'notes.txt': 'Nothing that is drawn' }, 'verify');
  expect([same.verdict, codes(same)]).toEqual(['passed', []]);
  const changed = await ask(showing('Total 43'), 'verify', '--criteria', 'The total is 42');
  expect([changed.verdict, codes(changed)]).toEqual(['failed', ['criterion_failed', 'changed']]);
  expect(JSON.stringify(requests[0])).toContain('image/');
  expect((await ask({}, 'diff', '--json')).steps).toMatchObject([{ flow: 'window', identical: false }]);
});

test('a step that needs input is not testable, and is no pass', async () => {
  const pay = { id: 'pay', steps: [{ action: 'click', text: 'okay' }], assertions: [{ type: 'page_loaded' }] };
  const { cwd, ask } = till([titled, pay]);
  const result = await ask({}, 'run');
  expect([result.exit_code, result.error]).toEqual([2, 'not_testable']);
  expect(result.skipped_optional_steps).toBeUndefined();
  expect(result.flows.map(({ verdict }) => verdict)).toEqual(['passed', 'passed', 'unverified']);
  expect(fs.readdirSync(path.join(cwd, '.looksee/runs', result.execution_id, 'head'))).toContain('window.png');
});

test('an app that exits fails, and taking out a check that fails is no way to pass', async () => {
  const { ask } = till([titled]);
  const exits = await ask(
    { 'app.sh': 'xmessage "Total $$" & until xwininfo -name xmessage; do sleep 0.1; done; sleep 0.7; exit 3' },
    'run',
  );
  expect(exits.failures.map(({ type }) => type)).toEqual(['server_crashed']);
  const weakened = await ask({ ...showing('Total 42', '-title Other'), [CONFIG]: { runbook } }, 'verify');
  expect([weakened.verdict, codes(weakened)]).toEqual(['failed', ['flow_weakened', 'changed']]);
});

test("on a shared display, only the app's own windows are seen", async () => {
  const teardown = new Teardown();
  onTestFinished(() => teardown[Symbol.asyncDispose]());
  const { env } = teardown.use(await privateScreen(makeContext('.'), teardown));
  const open = async (title) => {
    const command = {
      script: `LC_ALL=C.UTF-8 xmessage -title ${title} text`,
      cwd: '/',
      env: { ...process.env, ...env },
      onOutput() {},
    };
    return teardown.use(await startSupervised(command));
  };
  const [app] = await Promise.all(['app', 'private'].map(open));
  const auth = { name: 'MIT-MAGIC-COOKIE-1', data: fs.readFileSync(env.XAUTHORITY).subarray(-16).toString('latin1') };
  const [whole, shared] = await Promise.all(
    [false, true].map(async (isShared) =>
      teardown.use(await X11Screen.open({ display: env.DISPLAY, auth }, {}, isShared)),
    ),
  );
  await eventually(async () => expect(await whole.windowsOf([])).toHaveLength(2));
  const pids = (await app.members()).map(({ pid }) => pid);
  expect(await shared.windowsOf(pids)).toEqual([]);
  // Today's toolkits name their process; xmessage does not.
  for (const [title, pid] of Object.entries({ app: pids[0], private: process.pid })) {
    const args = ['-name', title, '-f', '_NET_WM_PID', '32c', '-set', '_NET_WM_PID', String(pid)];
    execFileSync('xprop', args, { env: { ...process.env, ...env } });
  }
  expect(await shared.windowsOf(pids)).toMatchObject([{ title: 'app' }]);

  await open('café');
  await eventually(async () => expect((await whole.windowsOf([])).map(({ title }) => title)).toContain('café'));
});

test('a mobile app is refused, with a pointer to viewports', async () => {
  const { ask } = till();
  const refusal = expect.stringMatching(/unverifiable.*viewports/);
  expect(await ask({}, 'validate', '--json')).toMatchObject({ valid: true, warnings: [] });
  for (const [command, rest] of Object.entries({ verify: runbook, run: {} })) {
    const files = { [CONFIG]: { runbook: { ...rest, modality: 'mobile' } } };
    expect(await ask(files, command)).toMatchObject({ exit_code: 2, verdict: 'unverified', message: refusal });
  }
  expect(await ask({}, 'validate', '--json')).toMatchObject({
    valid: false,
    errors: expect.arrayContaining([refusal]),
  });
});
