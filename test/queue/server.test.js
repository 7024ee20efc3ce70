import fs from 'node:fs';
import path from 'node:path';
import { zipSync } from 'fflate';
import { chromium } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { findBrowser } from '../../src/browser/launch/executable.ts';
import { emptyRun } from '../../src/pipeline/new-run.ts';
import { unpackRun } from '../../src/store/run-archive.ts';
import { RunStore } from '../../src/store/runs.ts';
import { reading } from '../agents/shop.js';
import { html, serveApp } from '../support/app.js';
import { git } from '../support/git.js';
import { eventually } from '../support/processes.js';
import { CONFIG, looksee, makeProject, writeFiles } from '../support/project.js';
import { freePort, gatedShop, page, startTeam } from './support.js';

const SECRET = 'hunter2-hunter2';
const filesUnder = (folder) =>
  fs
    .readdirSync(folder, { recursive: true, withFileTypes: true })
    .flatMap((entry) => (entry.isFile() ? path.join(entry.parentPath, entry.name) : []));

test('a worker checks uncommitted work that it gets as a bundle, and the artifacts come back', async () => {
  const team = await startTeam({ SHOP_PASSWORD: SECRET });
  await team.startWorker('one', { LOOKSEE_TOKEN: 'not for the app' });
  const browser = await chromium.launch({ executablePath: await findBrowser({ headless: true }, process.env) });
  onTestFinished(() => browser.close());
  const dashboard = await browser.newPage();
  await dashboard.goto(`${team.url}/?token=${team.client.LOOKSEE_TOKEN}`);
  await dashboard.getByText('No project has sent a request yet').waitFor();
  const shop = gatedShop(team.client);
  shop.open();
  const leak = "require('node:assert').equal(process.env.LOOKSEE_TOKEN, undefined)";
  writeFiles(shop.cwd, { ...page('broken', 'Sold out'), 'build.js': leak });
  const before = [git(shop.cwd, 'for-each-ref'), git(shop.cwd, 'status', '--porcelain')];
  const { exit, json } = await shop.ask('verify', '--server', '--session', 'ada');
  expect([exit, json.findings[0].flow, json.findings[0].preexisting]).toEqual([1, 'home', undefined]);
  expect([git(shop.cwd, 'for-each-ref'), git(shop.cwd, 'status', '--porcelain')]).toEqual(before);
  expect(shop.stored(json.run_id).origin).toMatchObject({ backend: 'redis', worker: 'one', session: 'ada' });
  expect((await shop.ask('diff', json.run_id, '--json')).json.steps.some(({ identical }) => !identical)).toBe(true);
  const [row] = (await (await team.get('/api/runs')).json()).history;
  expect(row).toMatchObject({ run_id: json.run_id, created_at: shop.stored(json.run_id).origin.queuedAt });
  expect((await fetch(json.timeline_url.replace(`${team.url}/`, `${team.url}/api/`))).status).toBe(200);
  await dashboard.getByRole('link', { name: json.run_id }).waitFor({ timeout: 10_000 });
  expect(new URL(dashboard.url()).searchParams.get('project')).toBe(
    new URL(json.timeline_url).searchParams.get('project'),
  );

  const { url } = await serveApp(
    { '/': html('<input type="password" oninput="out.textContent = this.value.length"><p id="out">') },
    onTestFinished,
  );
  const login = reading('login', String(SECRET.length));
  login.steps.push({ action: 'type', selector: 'input', value: '${SHOP_PASSWORD}' });
  const plain = makeProject({ [CONFIG]: { baseUrl: url, flows: [login] } });
  const played = await looksee(plain, ['run', '--server', '--junit', 'report.xml'], team.client);
  expect([played.json.passed, played.json.source_changes]).toEqual([true, undefined]);
  expect([played.json.trace_path, path.join(plain, 'report.xml')].map(fs.existsSync)).toEqual([true, true]);
  expect(filesUnder(team.data).filter((file) => fs.readFileSync(file).includes(SECRET))).toEqual([]);

  const refused = await Promise.all([
    shop.ask('verify', '--server', '--flow', 'nope'),
    shop.ask('verify', '--server', '--accept'),
    shop.ask('wait', 'exec_1_nosuch', '--server'),
    looksee(shop.cwd, ['verify', '--server'], { ...team.client, LOOKSEE_TOKEN: 'wrong' }),
    looksee(shop.cwd, ['verify', '--server'], { ...team.client, LOOKSEE_TOKEN: '5 €' }),
  ]);
  expect(refused.map(({ json }) => json.error)).toEqual([
    'flow_not_found',
    'invalid_arguments',
    'artifact_not_found',
    'server_failed',
    'invalid_arguments',
  ]);
  const unkeyed = ['/api/runs', `/api/team/requests/${json.run_id}/run`, `/work/${json.run_id}/bundle`];
  for (const route of unkeyed) expect((await fetch(team.url + route)).status).toBe(401);
});

test("a killed worker's request moves to another and is stored once, through restarts of Redis and the server", async () => {
  const team = await startTeam();
  const doomed = await team.startWorker('doomed');
  const shop = gatedShop(team.client);
  const moved = await shop.detach(page('moved', 'Sold out'), '--server');
  const waiting = await shop.detach(page('waiting'), '--server');
  expect(await shop.detach(page('waiting'), '--server')).toMatchObject({ run_id: waiting.run_id, joined: true });
  const cancelled = await shop.detach(page('cancelled'), '--server');
  expect((await shop.ask('cancel', cancelled.run_id, '--server')).json.status).toBe('cancelled');
  await eventually(() => expect(shop.built()).toEqual(['moved']));

  await doomed.end('SIGKILL');
  await team.server.end();
  await team.startServer();
  await team.startWorker('heir');
  await team.redis.stop();
  await team.redis.start();
  shop.open();
  const answers = await Promise.all([moved, waiting].map(({ run_id }) => shop.ask('wait', run_id, '--server')));
  expect(answers.map(({ exit }) => exit)).toEqual([1, 0]);
  expect(shop.stored(moved.run_id).origin).toMatchObject({ worker: 'heir', attempt: 2 });
  expect(shop.built().sort()).toEqual(['moved', 'moved', 'waiting']);
  expect(filesUnder(team.data).filter((file) => file.endsWith('run.json'))).toHaveLength(3);
}, 150_000);

test('Redis going away, or never being there, is a defect and no hang', async () => {
  const team = await startTeam();
  const shop = gatedShop(team.client);
  const { run_id } = await shop.detach(page('waiting'), '--server');
  await team.redis.stop();
  writeFiles(shop.cwd, page('later'));
  const nowhere = `redis://:${SECRET}@127.0.0.1:${await freePort()}`;
  const answers = await Promise.all([
    shop.ask('wait', run_id, '--server'),
    shop.ask('verify', '--server'),
    looksee(makeProject(), ['server', '--redis', nowhere, '--json']),
  ]);
  for (const { exit, json } of answers)
    expect([exit, json.error, json.message]).toEqual([2, 'queue_unavailable', expect.stringContaining('Redis')]);
  expect(answers[2].stdout).not.toContain(SECRET);
});

test('a run from another machine cannot name a file outside its folder', async () => {
  const store = new RunStore(makeProject());
  const id = 'exec_1_abcdef';
  const archiveWith = (buildLog) => {
    const run = emptyRun({ id, kind: 'verify', task: '', status: 'done', targets: [{ side: 'head', buildLog }] });
    return zipSync({ 'run.json': Buffer.from(JSON.stringify(run)), [buildLog]: Buffer.from('log') });
  };
  for (const name of ['../outside', '/outside'])
    await expect(unpackRun(id, archiveWith(name), store)).rejects.toThrow('not that run');
  await unpackRun(id, archiveWith('head.log'), store);
  expect(fs.readdirSync(store.folder(id))).toEqual(['head.log']);
});
