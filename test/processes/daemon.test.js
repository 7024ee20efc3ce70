import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { html, serveApp } from '../support/app.js';
import { greenProject, seesText, waitingProject } from '../support/flows.js';
import { descendantsOf, eventually, stillAlive } from '../support/processes.js';
import { BIN, looksee, makeProject, startLooksee } from '../support/project.js';

function withDaemon(more = {}) {
  const runtime = process.env.XDG_RUNTIME_DIR;
  const env = { LOOKSEE_DAEMON: '1', ...more };
  const status = async () => (await looksee(runtime, ['daemon', 'status', '--json'], env)).json;
  return { env, status, sockets: path.join(runtime, `looksee-${process.getuid()}`) };
}

test('two clients at once start one daemon, on a socket that is the user’s alone', async () => {
  const { env, status, sockets } = withDaemon();
  const folder = await greenProject();
  const results = await Promise.all([looksee(folder, ['run'], env), looksee(folder, ['run'], env)]);
  expect(results.map(({ exit }) => exit)).toEqual([0, 0]);
  const { daemons, pid } = await status();
  expect(daemons.map(({ served }) => served)).toEqual([2]);
  expect([sockets, daemons[0].socket].map((file) => fs.statSync(file).mode & 0o777)).toEqual([0o700, 0o600]);

  const family = [pid, ...descendantsOf(pid)];
  await looksee(folder, ['daemon', 'stop'], env);
  expect((await status()).running).toBe(false);
  await eventually(() => expect(stillAlive(family)).toEqual([]));
});

test('results are the same with and without it', async () => {
  const { env } = withDaemon();
  const folder = await greenProject({}, { flows: [seesText('home', 'Hello'), seesText('other', 'Goodbye')] });
  const comparable = async (given) =>
    (await looksee(folder, ['run'], given)).stdout.replace(/exec_\d+_[a-z0-9]+|"duration_ms":\d+/g, '');
  const alone = await comparable({});
  expect(alone).toContain('text_mismatch');
  expect([await comparable(env), await comparable(env)]).toEqual([alone, alone]);
});

test('no cookie, storage, cache, service worker or variable passes between requests', async () => {
  const { env } = withDaemon();
  let fetches = 0;
  const script = `(async () => {
    const found = [document.cookie, localStorage.seen, sessionStorage.seen, await navigator.serviceWorker.getRegistration()];
    document.cookie = localStorage.seen = sessionStorage.seen = 'seen=1';
    await Promise.all([navigator.serviceWorker.register('/worker.js'), fetch('/cached')]);
    $('p').textContent = found.some(Boolean) ? 'Seen before' : 'First visit';
  })()`;
  const routes = {
    '/': html('<p></p>', script),
    '/worker.js': { headers: { 'content-type': 'text/javascript' } },
    '/cached': (_, response) => response.writeHead(200, { 'cache-control': 'max-age=600' }).end(String(++fetches)),
  };
  const folder = await greenProject(routes, { flows: [seesText('home', '${WANTED}')] });
  for (let run = 0; run < 2; run++) expect((await looksee(folder, ['run'], { ...env, WANTED: 'First' })).exit).toBe(0);
  expect(fetches).toBe(2);
  expect((await looksee(folder, ['run'], env)).json.error).toBe('env_var_missing');
});

test('a killed browser, then a killed daemon with its stale socket, go unnoticed', async () => {
  const { env, status } = withDaemon();
  const folder = await greenProject();
  await looksee(folder, ['run'], env);
  const { pid } = await status();
  process.kill(-descendantsOf(pid)[0], 'SIGKILL');
  expect((await looksee(folder, ['run'], env)).exit).toBe(0);

  const browser = descendantsOf(pid);
  process.kill(pid, 'SIGKILL');
  expect((await looksee(folder, ['run'], env)).exit).toBe(0);
  expect((await status()).daemons.map((one) => one.pid === pid)).toEqual([false]);
  await eventually(() => expect(stillAlive(browser)).toEqual([]));
});

test('a run whose daemon is killed is finished by the client', async () => {
  const { env, status } = withDaemon();
  const { folder, arrived, release } = await waitingProject();
  const { finished } = startLooksee(folder, ['run'], env);
  await arrived;
  process.kill((await status()).pid, 'SIGKILL');
  release();
  const { exit, json } = await finished;
  expect([exit, json.verdict]).toEqual([0, 'passed']);
});

test('a run whose daemon is killed after a click is not played again', async () => {
  const { env, status } = withDaemon();
  const orders = [];
  const { url } = await serveApp({
    '/': "<button onclick=\"fetch('/order', { method: 'POST' })\">Order</button>",
    '/order': (request) => orders.push(request.method),
  });
  const steps = [
    { action: 'navigate', url: '/' },
    { action: 'click', selector: 'button' },
  ];
  const folder = makeProject({ 'looksee.config.json': { baseUrl: url, flows: [{ id: 'order', steps }] } });
  const { finished } = startLooksee(folder, ['run'], env);
  await expect.poll(() => orders, { timeout: 60_000 }).toHaveLength(1);
  process.kill((await status()).pid, 'SIGKILL');
  const { exit, json } = await finished;
  expect([exit, json.error, orders]).toEqual([2, 'interrupted', ['POST']]);
});

test.each(['SIGINT', 'SIGKILL'])('%s to the client cancels the run', async (signal) => {
  const { env, status } = withDaemon();
  const { folder, arrived } = await waitingProject();
  const { child, finished } = startLooksee(folder, ['run'], env);
  await arrived;
  child.kill(signal);
  expect((await finished).exit).toBe(signal === 'SIGINT' ? 2 : null);
  await eventually(async () => expect((await status()).daemons[0]).toMatchObject({ active: 0, served: 1 }));
  expect((await looksee(folder, ['list'])).stdout).toMatch(/interrupted/);
});

test('a new build replaces the daemon of the old one', async () => {
  const { env, status } = withDaemon();
  const [root, copy, cwd] = [path.resolve(BIN, '../..'), makeProject(), await greenProject()];
  for (const name of ['bin', 'dist', 'package.json'])
    fs.cpSync(path.join(root, name), path.join(copy, name), { recursive: true });
  fs.symlinkSync(path.join(root, 'node_modules'), path.join(copy, 'node_modules'));
  const runCopy = () =>
    promisify(execFile)(process.execPath, [path.join(copy, 'bin/looksee.js'), 'run'], {
      cwd,
      env: { ...process.env, ...env },
    });
  await runCopy();
  const { pid } = await status();
  fs.writeFileSync(path.join(copy, 'dist/build-id'), 'newer');
  await runCopy();
  await eventually(() => expect(stillAlive([pid])).toEqual([]));
  expect((await status()).daemons).toHaveLength(1);
});

test('it leaves when idle', async () => {
  const { env, status } = withDaemon({ LOOKSEE_DAEMON_IDLE_MS: '1500' });
  const { folder, arrived, release } = await waitingProject();
  const { finished } = startLooksee(folder, ['run'], env);
  await arrived;
  const { pid } = await status();
  expect(stillAlive([pid])).toEqual([pid]);
  release();
  expect((await finished).exit).toBe(0);
  await eventually(() => expect(stillAlive([pid])).toEqual([]));
});

test('it is off under CI, and a socket folder that others can enter is not used', async () => {
  const { env, status, sockets } = withDaemon();
  const folder = await greenProject();
  expect((await looksee(folder, ['run'], { ...env, LOOKSEE_DAEMON: '', CI: 'true' })).exit).toBe(0);
  expect((await status()).running).toBe(false);

  fs.chmodSync(sockets, 0o777);
  expect((await looksee(folder, ['run'], env)).exit).toBe(0);
  expect(fs.readdirSync(sockets)).toEqual([]);
});
