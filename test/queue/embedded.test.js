import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { BrowserPool } from '../../src/browser/launch/pool.ts';
import { emptyRun } from '../../src/pipeline/new-run.ts';
import { EmbeddedQueue } from '../../src/queue/embedded.ts';
import { followRun } from '../../src/queue/follow.ts';
import { RunStore } from '../../src/store/runs.ts';
import { makeContext } from '../support/context.js';
import { eventually } from '../support/processes.js';
import { CONFIG, makeProject, startLooksee, writeFiles } from '../support/project.js';
import { gatedShop, page } from './support.js';

const oneAtATime = (more) => ({ LOOKSEE_DAEMON: '1', LOOKSEE_CONCURRENCY: '1', ...more });

test('requests drain oldest first, each on the files as they were, and an identical one is joined', async () => {
  const env = oneAtATime();
  const shop = gatedShop(env);
  const first = await shop.detach(page('first'), '--session', 'ada');
  const twin = await shop.detach(page('first'), '--session', 'other');
  const broken = await shop.detach(page('broken', 'Sold out'));
  const cancelled = await shop.detach(page('cancelled'));
  const late = await shop.detach(page('late'), '--deadline', '1');
  const last = await shop.detach(page('last'));
  expect([first.joined, twin.joined, twin.run_id]).toEqual([false, true, first.run_id]);

  const attending = startLooksee(shop.cwd, ['verify'], env);
  await new Promise((told) => attending.child.stderr.once('data', told));
  writeFiles(shop.cwd, { [CONFIG]: '{ broken', ...page('edited', 'Sold out') });
  const early = await shop.ask('wait', broken.run_id, '--timeout', '0');
  expect([early.exit, early.json.status, early.json.verdict]).toEqual([2, 'queued', 'unverified']);
  expect((await shop.ask('cancel', cancelled.run_id)).json).toMatchObject({ cancelled: true, status: 'cancelled' });

  shop.open();
  const answers = [];
  for (const { run_id } of [first, broken, cancelled, late, last]) answers.push((await shop.ask('wait', run_id)).json);
  expect(answers.map(({ status, exit_code, error }) => [status, exit_code, error])).toEqual([
    ['done', 0, undefined],
    ['done', 1, undefined],
    ['cancelled', 2, 'cancelled'],
    ['done', 2, 'timed_out'],
    ['done', 0, undefined],
  ]);
  expect((await attending.finished).json).toMatchObject({ run_id: last.run_id, verdict: 'passed' });
  expect(shop.built()).toEqual(['first', 'broken', 'last']);
  expect(shop.stored(first.run_id).origin).toMatchObject({ session: 'ada', attempt: 1, backend: 'embedded' });
  expect((await shop.ask('cancel', first.run_id)).json).toMatchObject({ cancelled: false, status: 'done' });
});

test('queued work survives the daemon, work that died reads as interrupted, and no secret is left on disk', async () => {
  const shop = gatedShop(oneAtATime({ SHOP_PASSWORD: 'hunter2-hunter2' }));
  const running = await shop.detach(page('running'));
  const waiting = await shop.detach(page('waiting', 'Sold out'));
  await eventually(() => expect(shop.built()).toEqual(['running']));
  const ticket = fs.readFileSync(path.join(shop.cwd, '.looksee/queue', `${waiting.run_id}.json`), 'utf8');
  expect(ticket).not.toContain('hunter2');

  process.kill((await shop.ask('daemon', 'status', '--json')).json.pid, 'SIGKILL');
  writeFiles(shop.cwd, page('mended'));
  shop.open();
  const [died, survived] = await Promise.all([running, waiting].map(({ run_id }) => shop.ask('wait', run_id)));
  expect([died.exit, died.json.status]).toEqual([2, 'interrupted']);
  expect([survived.exit, survived.json.run_id]).toEqual([1, waiting.run_id]);
  expect(shop.built()).toEqual(['running', 'waiting']);
});

test('a running request can be cancelled or run out of time, and a mistaken one is refused at once', async () => {
  const shop = gatedShop({ LOOKSEE_DAEMON: '1' });
  const { run_id } = await shop.detach(page('held'));
  await eventually(() => expect(shop.built()).toEqual(['held']));
  expect((await shop.ask('cancel', run_id)).json).toMatchObject({ cancelled: true, status: 'cancelled' });
  const again = await shop.detach(page('held'), '--deadline', '1500');
  expect(again.joined).toBe(false);
  expect((await shop.ask('wait', again.run_id)).json).toMatchObject({ verdict: 'unverified', error: 'timed_out' });

  const refused = await Promise.all([
    shop.ask('verify', '--detach', '--flow', 'nope'),
    shop.ask('verify', '--detach', '--deadline', 'soon'),
    shop.ask('wait', 'exec_1_nosuch'),
    shop.ask('cancel', '../../elsewhere'),
  ]);
  expect(refused.map(({ exit, json }) => [exit, json.error])).toEqual([
    [2, 'flow_not_found'],
    [2, 'invalid_arguments'],
    [2, 'artifact_not_found'],
    [2, 'artifact_not_found'],
  ]);
});

test('a proof goes after live work that came later, and a request with other variables is not joined', async () => {
  const env = oneAtATime();
  const shop = gatedShop(env);
  const context = makeContext(shop.cwd, env);
  const browsers = new BrowserPool({ keepWarm: true });
  const queue = new EmbeddedQueue(browsers);
  const order = { kind: 'verify', request: {} };
  writeFiles(shop.cwd, page('live'));
  await queue.submit(order, context);
  const proof = new AbortController();
  const builtByThen = queue.proofTurn(context.env, proof.signal).then(shop.built);
  const within = (more) => queue.submit(order, { ...context, env: { ...context.env, ...more } });
  expect([(await within({ SHLVL: '7' })).joined, (await within({ FEATURE: 'on' })).joined]).toEqual([true, false]);
  shop.open();
  expect(await builtByThen).toEqual(['live', 'live']);
  proof.abort();
  await browsers[Symbol.asyncDispose]();
});

test('a request that no process can take up is not waited for beyond its deadline', async () => {
  const id = 'exec_1_abcdef';
  const cwd = makeProject({ [`.looksee/queue/${id}.json`]: { formatVersion: 99 } });
  const origin = { attempt: 1, backend: 'embedded', deadline: new Date(0).toISOString() };
  const gone = spawnSync('true').pid;
  await new RunStore(path.join(cwd, '.looksee')).write(
    emptyRun({ id, origin, kind: 'verify', task: '', status: 'queued', pid: gone }),
  );
  const { run } = await followRun(id, { async resume() {} }, makeContext(cwd), 500);
  expect(run.defects).toMatchObject([{ code: 'timed_out' }]);
});
