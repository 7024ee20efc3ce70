import { once } from 'node:events';
import http from 'node:http';
import { describe, expect, onTestFinished, test } from 'vitest';
import { looksee, makeProject } from '../support/project.js';

const baseUrl = 'http://localhost:3000';
const assertions = [{ type: 'page_loaded' }];
const projectWith = (config, files = {}) => makeProject({ 'looksee.config.json': config, ...files });

test('flows lists counts, requirements and skips', async () => {
  const flows = [
    { id: 'login', steps: [{ action: 'click', text: 'Go' }], assertions },
    { name: 'Pay', description: 'Pays\x1b[2J. Requires: login, add-item. Slow.', skip: true, skipReason: 'No card' },
    { requires: 'login' },
  ];
  const root = makeProject({ 'other.json': { flows } });
  expect((await looksee(root, ['flows', '-c', 'other.json', '-o', 'json'])).json).toEqual({
    total: 3,
    flows: [
      { id: 'login', steps: 1, assertions: 1 },
      expect.objectContaining({
        id: 'Pay',
        composable_with: ['login', 'add-item'],
        skip: true,
        skip_reason: 'No card',
      }),
      { id: 'flow_3', steps: 0, assertions: 0, composable_with: ['login'] },
    ],
  });
  expect((await looksee(root, ['flows', '-c', 'other.json'])).stdout).toMatch(/1 step, 1 assertion[\s\S]*Pays\. Req/);
});

test.each(['flows', 'validate'])('%s without a configuration exits 2', async (command) => {
  const { exit, json } = await looksee(makeProject(), [command, '--json']);
  expect([exit, json.error]).toEqual([2, 'config_not_found']);
});

describe('validate', () => {
  const validate = (config, files) => looksee(projectWith(config, files), ['validate', '--json']);

  test.each([
    ['{"flows": [', /not valid JSON/],
    [{ flows: [{ steps: [{ action: 'clik' }] }] }, /did you mean "click"/],
    [{ flows: [{ mode: 'exploratory', assertions }] }, /flows\[0\]\.mode is "exploratory"/],
    [{ mode: 'exploratory' }, /needs a "task"/],
    [{ baseUrl: '/home' }, /not the address/],
  ])('refuses %j', async (config, message) => {
    const { exit, json } = await validate(config);
    expect([exit, json.valid, json.errors]).toEqual([2, false, [expect.stringMatching(message)]]);
  });

  test.each([
    [{ baseUrl, flows: [] }, /nothing to check/],
    [{ assertions }, /No address/],
    [{ baseUrl, assertions, timout: 1 }, /did you mean "timeout"/],
    [{ baseUrl, mode: 'exploratory', task: 'Buy' }, /A model is needed/],
  ])('warns of %j', async (config, message) => {
    const { exit, json } = await validate(config);
    expect([exit, json.valid, json.warnings]).toEqual([0, true, [expect.stringMatching(message)]]);
  });

  test('warns once of each missing variable and upload', async () => {
    const steps = [
      ...['${UNSET_ONE}', '${UNSET_TWO}', '${IN_FILE}${RANDOM}'].map((value) => ({
        action: 'type',
        label: 'A',
        value,
      })),
      ...['there.txt', 'absent.txt'].map((file) => ({ action: 'upload_file', label: 'A', file })),
    ];
    const { json } = await validate({ baseUrl, flows: [{ steps }] }, { '.looksee/.env': 'IN_FILE=1', 'there.txt': '' });
    expect(json.warnings).toEqual(
      [/UNSET_ONE/, /UNSET_TWO/, /steps\[4\]\.file/].map((one) => expect.stringMatching(one)),
    );
  });
});

describe('doctor', () => {
  async function listen() {
    const server = http.createServer().listen(0, '127.0.0.1');
    onTestFinished(() => server.close());
    await once(server, 'listening');
    return server;
  }

  test('passes a ready project, only warns of an app that is down, and prints no secret', async () => {
    const server = await listen();
    const root = projectWith(
      { baseUrl: `http://ada:hunter2@127.0.0.1:${server.address().port}`, assertions },
      { 'AGENTS.md': '', '.looksee/.env': 'AI_PROVIDER=openai\nOPENAI_API_KEY=sk-hunter2' },
    );
    const up = await looksee(root, ['doctor', '--json', '--check-connectivity'], {
      AI_PROVIDER: '',
      OPENAI_API_KEY: '',
    });
    expect(Object.values(up.json.checks)).toEqual(Array(10).fill(true));
    expect(up.json).toMatchObject({
      runner: 'local',
      passed: true,
      failures: 0,
      warnings: 0,
      version: { latest: null },
    });
    await once(server.close(), 'close');
    const down = await looksee(root, ['doctor']);
    expect([down.exit, down.stdout]).toEqual([0, expect.stringContaining('Start the app')]);
    expect(up.stdout + down.stdout).not.toContain('hunter2');
  });

  test('fails without a configuration or a browser', async () => {
    const { exit, json } = await looksee(makeProject(), ['doctor', '--json'], { LOOKSEE_BROWSER: 'absent' });
    expect([exit, json.failures, json.checks.config_found, json.checks.chromium_installed]).toEqual([
      1,
      2,
      false,
      false,
    ]);
  });
});

test.each([['start'], ['stop'], ['logs', '--tail', '5'], ['update']])('%s gives advice', async (...args) => {
  const { exit, stdout } = await looksee(makeProject(), args);
  expect([exit, stdout]).toEqual([0, expect.stringMatching(/^\w.+\.\n$/)]);
});
