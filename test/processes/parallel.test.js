import { expect, test } from 'vitest';
import { checkConfigText } from '../../src/config/read-config.ts';
import { run } from '../../src/index.ts';
import { html } from '../support/app.js';
import { greenProject, seesText } from '../support/flows.js';

const go = (url) => ({ steps: [{ action: 'navigate', url }] });
const verdictsOf = ({ flows }) => flows.map(({ flow, verdict }) => `${flow} ${verdict}`);
const ACCOUNT = {
  '/in': html('<p>Signed in</p>', 'localStorage.user = "kim"'),
  '/out': html('<p>Signed out</p>', 'localStorage.clear()'),
  '/who': html('<p></p>', '$("p").textContent = localStorage.user ?? "guest"'),
};

test('flows run side by side, and are reported in their written order', async () => {
  // The first flow's page answers only once the second flow has been through its own.
  let open;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  const routes = {
    '/first': (_, response) => opened.then(() => setTimeout(() => response.end('First'), 800)),
    '/second': (_, response) => response.end('Second', open),
  };
  const flows = [seesText('first', 'Wrong', go('/first')), seesText('second', 'Wrong', go('/second'))];
  const result = await run({ cwd: await greenProject(routes, { parallel: true, flows }), workers: 2 });
  expect(result.failures.map(({ flow, type }) => `${flow} ${type}`)).toEqual([
    'first text_mismatch',
    'second text_mismatch',
  ]);
});

test('each flow has its own session, and a saved login waits for the flow that saves it', async () => {
  const flows = [
    seesText('early', 'kim', { ...go('/who'), useState: 'kim' }),
    seesText('sign-in', 'Signed in', { ...go('/in'), saveState: 'kim' }),
    seesText('guest', 'guest', { ...go('/who'), requires: 'sign-in' }),
    seesText('sign-out', 'Signed out', { ...go('/out'), useState: 'kim' }),
    seesText('late', 'kim', { ...go('/who'), useState: 'kim', requires: ['sign-out'] }),
  ];
  const result = await run({ cwd: await greenProject(ACCOUNT, { parallel: true, flows }), workers: 4 });
  expect(verdictsOf(result)).toEqual(flows.map(({ id }) => `${id} passed`));
});

test('a required flow runs first, also when --flow leaves it out', async () => {
  let note = 'Nothing yet';
  const routes = {
    '/write': (_, response) =>
      setTimeout(() => {
        note = 'Written';
        response.end(note);
      }, 600),
    '/read': (_, response) => response.end(note),
  };
  const flows = [
    seesText('read', 'Written', { ...go('/read'), requires: 'write' }),
    seesText('write', 'Written', go('/write')),
  ];
  const result = await run({ cwd: await greenProject(routes, { parallel: true, flows }), flow: 'read' });
  expect(verdictsOf(result)).toEqual(['write passed', 'read passed']);
});

test('the project’s own assertions answer for every parallel flow', async () => {
  const routes = { '/noisy': html('<p>Noisy</p>', 'console.error("quota is used up")') };
  const config = {
    parallel: true,
    flows: [seesText('noisy', 'Noisy', go('/noisy'))],
    assertions: [{ type: 'no_console_errors' }],
  };
  const { failures } = await run({ cwd: await greenProject(routes, config) });
  expect(failures.map(({ detail }) => detail)).toEqual([expect.stringContaining('quota is used up')]);
});

test.each([
  [[{ id: 'pay', requires: 'logn' }, { id: 'login' }], /flows\[0\]\.requires names no flow: did you mean "login"/],
  [
    [
      { id: 'one', requires: 'two' },
      { id: 'two', requires: 'one' },
    ],
    /flows\[1\]\.requires makes a cycle/,
  ],
])('a requirement that cannot be met is refused', (flows, message) => {
  expect(checkConfigText(JSON.stringify({ flows }), 'config').errors).toEqual([expect.stringMatching(message)]);
});
