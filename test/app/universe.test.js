import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { deriveRunbooks } from '../../src/app/derive/derive.ts';
import { git } from '../support/git.js';
import { eventually, stillAlive } from '../support/processes.js';
import { looksee, makeProject, writeFiles } from '../support/project.js';
import { makeRepository, SERVE, STUBBORN, serverOf } from '../support/starting.js';
import { makeCapture, makeCell, makeRun, runId } from '../support/stored-runs.js';

const visit = async (url) => JSON.parse(await (await fetch(url)).text());
const SERVER = serverOf(`JSON.stringify({
  price: fs.readFileSync('price', 'utf8'), page: request.url, pid: process.pid, origin: process.env.ORIGIN })`);

const endedAt = (side, url) => makeCapture({ side, pageState: { url } });
const storeRun = (folder, number, fields) =>
  writeFiles(folder, { [`.looksee/runs/${runId(number)}/run.json`]: makeRun(number, { kind: 'verify', ...fields }) });

/** A project with a stored run whose base costs 10 and whose head costs 12, and a daemon of its own. */
function verifiedProject({ runbook = SERVE, env: more } = {}) {
  const folder = makeRepository({ 'server.js': SERVER, price: '10' });
  const revisionNow = (label) => ({ tree: git(folder, 'write-tree').trim(), label });
  const base = revisionNow('HEAD');
  writeFiles(folder, { price: '12' });
  git(folder, 'add', 'price');
  const targets = [
    { side: 'base', revision: base, projectPath: '', runbook, url: 'http://localhost:1' },
    { side: 'head', revision: revisionNow('working tree'), projectPath: '', runbook, url: 'http://localhost:2' },
  ];
  const captures = [endedAt('base', 'http://localhost:1/basket'), endedAt('head', 'http://localhost:2/cart?step=2')];
  storeRun(folder, 1, { targets, cells: [makeCell('buy', captures)] });
  writeFiles(folder, { price: 'edited since' });

  const run = (...args) => looksee(folder, args, { CI: 'true', ...more });
  const universe = async (...args) => (await run('universe', '--json', ...args)).json;
  return {
    folder,
    run,
    universe,
    workFolders: () => fs.readdirSync(path.join(process.env.XDG_CACHE_HOME, 'looksee/work')),
  };
}

test('each side is served as it was, at the page where the flow ended, once, until it is stopped', async () => {
  const runbook = { ...SERVE, env: { ORIGIN: 'http://localhost:${PORT}' } };
  const { folder, run, universe, workFolders } = verifiedProject({ runbook });
  storeRun(folder, 2, { kind: 'run' });
  const [one, other] = await Promise.all([universe('--flow', 'buy'), universe('--flow', 'buy')]);
  expect([one.side, one.url, [one.reused, other.reused].sort()]).toEqual(['head', other.url, [false, true]]);
  const head = await visit(one.url);
  expect(head).toMatchObject({ price: '12', page: '/cart?step=2', origin: new URL(one.url).origin });
  const base = await visit((await run('universe', runId(1), '--flow', 'buy', '--side', 'base')).stdout.trim());
  expect(base).toMatchObject({ price: '10', page: '/basket' });

  expect(await universe('--stop', '--side', 'base')).toEqual({ stopped: 1 });
  expect(stillAlive([base.pid, head.pid])).toEqual([head.pid]);
  await run('daemon', 'stop');
  expect([stillAlive([head.pid]), workFolders()]).toEqual([[], []]);
  expect(await universe('--stop')).toEqual({ stopped: 0 });
});

test('a derived run-book gets the variables that Looksee supplies', async () => {
  const { folder, universe } = verifiedProject();
  const site = makeRepository({ 'index.html': '<h1>Static</h1>' });
  const [{ runbook }] = await deriveRunbooks(site, process.env, site);
  writeFiles(folder, { 'index.html': '<h1>Static</h1>' });
  git(folder, 'add', 'index.html');
  const revision = { tree: git(folder, 'write-tree').trim(), label: 'working tree' };
  storeRun(folder, 2, { targets: [{ side: 'head', revision, runbook }] });
  expect(await (await fetch((await universe()).url)).text()).toBe('<h1>Static</h1>');
});

test('it ends by itself when no one visits', async () => {
  const runbook = { ...SERVE, serve: { cmd: 'echo $$ > "$PID_FILE"; exec node server.js' } };
  const PID_FILE = path.join(makeProject(), 'pid');
  const { universe, workFolders } = verifiedProject({ runbook, env: { LOOKSEE_UNIVERSE_IDLE_MS: '200', PID_FILE } });
  expect((await universe()).reused).toBe(false);
  await eventually(() => expect(workFolders()).toEqual([]));
  expect(stillAlive([Number(fs.readFileSync(PID_FILE))])).toEqual([]);
});

test('one whose server died is started again, and one whose daemon is killed dies with it', async () => {
  const { run, universe } = verifiedProject();
  const first = await visit((await universe()).url);
  process.kill(first.pid, 'SIGKILL');
  await eventually(() => expect(stillAlive([first.pid])).toEqual([]));
  const again = await universe();
  const { pid } = await visit(again.url);
  expect(again.reused).toBe(false);
  process.kill((await run('daemon', 'status', '--json')).json.pid, 'SIGKILL');
  await eventually(() => expect(stillAlive([pid])).toEqual([]));
});

test.runIf(process.platform === 'linux')('even stubborn and orphaned processes die with a killed daemon', async () => {
  const folder = makeProject({ 'stubborn.js': STUBBORN });
  const runbook = { serve: { cmd: 'node "$HELD/stubborn.js" & node server.js' } };
  const { run, universe } = verifiedProject({ runbook, env: { HELD: folder, PIDS: path.join(folder, 'pids') } });
  await universe();
  const pids = await eventually(() => JSON.parse(fs.readFileSync(path.join(folder, 'pids'))));
  expect(stillAlive(pids)).toEqual(pids);
  process.kill((await run('daemon', 'status', '--json')).json.pid, 'SIGKILL');
  await eventually(() => expect(stillAlive(pids)).toEqual([]));
});

test('a side that does not start says why', async () => {
  const { run } = verifiedProject({ runbook: { ...SERVE, build: 'echo "error TS2304: no such name"; exit 1' } });
  const { exit, stderr } = await run('universe');
  expect([exit, stderr]).toEqual([2, expect.stringMatching(/head did not start.*\nerror TS2304/)]);
});

test('a run of two given addresses starts nothing, and what cannot be served is refused', async () => {
  const folder = makeProject();
  const universe = async (...args) => (await looksee(folder, ['universe', '--json', ...args])).json;
  expect((await universe()).message).toContain('No run of `verify`');
  const cells = [makeCell('buy', [endedAt('head', 'http://localhost:4000/cart')])];
  storeRun(folder, 1, { targets: [{ side: 'head', url: 'http://localhost:4000' }], cells });
  expect(await universe('--flow', 'buy')).toMatchObject({ url: 'http://localhost:4000/cart', side: 'head' });
  expect((await universe('--flow', 'bye')).hint).toBe('Did you mean "buy"?');
  expect((await universe('--side', 'base')).message).toContain('has no base');
  expect((await universe('--side', 'left')).message).toContain('side');
});
