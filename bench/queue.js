import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort } from './apps.js';
import { cpuOf, median, memoryOf, runOnce } from './measure.js';
import { ROOT } from './workspace.js';

const CLIENTS = 10;
const EACH = 10;
const WORKERS = 2;
const SAMPLE_MS = 1000;

/** Each client has a clone of the example shop, and sends changes without waiting: every third breaks the basket. */
async function client(workspace, name, number, { flags, env }, onVerdict) {
  const cwd = workspace.shop(`${name}-${number}`);
  const script = fs.readFileSync(path.join(cwd, 'public/app.js'), 'utf8');
  const ask = async (args, exit) => {
    const contender = workspace.looksee(args[0], cwd, { args: [...args, ...flags], exit });
    const { output } = await runOnce({ ...contender, env: { ...contender.env, ...env } });
    return JSON.parse(output.slice(output.indexOf('{"')));
  };
  const sent = [];
  for (let index = 0; index < EACH; index++) {
    const isBroken = (number + index) % 3 === 0;
    const edited = isBroken ? script.replace('.price', '.missing.price') : script;
    fs.writeFileSync(path.join(cwd, 'public/app.js'), `${edited}// Change ${number}.${index}\n`);
    sent.push({ isBroken, ...(await ask(['verify', '--detach', '--session', `client-${number}`])) });
  }
  for (const { run_id, isBroken } of sent) {
    // `ask` throws on any other exit code.
    await ask(['wait', run_id], isBroken ? 1 : 0);
    onVerdict(JSON.parse(fs.readFileSync(path.join(cwd, '.looksee/runs', run_id, 'run.json'), 'utf8')));
  }
}

async function drain(workspace, name, way, { pids, onCount = () => {} }) {
  const runs = [];
  let mb = 0;
  const [startedAt, cpuAtStart] = [performance.now(), cpuOf(...pids())];
  // By process, so that a killed worker's share stays.
  const cpu = new Map();
  const sample = () => {
    for (const pid of pids()) {
      mb = Math.max(mb, memoryOf(pid));
      cpu.set(pid, cpuOf(pid));
    }
  };
  const sampler = setInterval(sample, SAMPLE_MS);
  const onVerdict = (run) => onCount(runs.push(run));
  const clients = Array.from({ length: CLIENTS }, (_, number) => client(workspace, name, number, way, onVerdict));
  await Promise.all(clients).finally(() => clearInterval(sampler));
  sample();
  const cpuSeconds = [...cpu.values()].reduce((sum, own) => sum + own, -cpuAtStart);
  const each = (total) => (total / runs.length).toFixed(2);
  const seconds = (performance.now() - startedAt) / 1000;
  const moved = runs.filter(({ origin }) => origin.attempt > 1).length;
  console.log(
    `${name}: ${new Set(runs.map(({ id }) => id)).size} right verdicts in ${Math.round(seconds)} s; ${moved} moved to another worker`,
  );
  console.log(
    `  a request: ${each(seconds)} s of the pool, ${each(cpuSeconds)} s of CPU, ` +
      `${(median(runs.map(({ durationMs }) => durationMs)) / 1000).toFixed(2)} s in its place; peak of one process with its children ${Math.round(mb)} MB`,
  );
}

async function embedded(workspace) {
  const pid = await workspace.looksee('verify', workspace.folder).daemonPid();
  await drain(workspace, 'embedded', { flags: [] }, { pids: () => [pid] });
  await workspace.daemon('stop');
}

async function onRedis(workspace) {
  const port = await freePort();
  const startRedis = () =>
    spawn('redis-server', ['--port', String(port), '--bind', '127.0.0.1', '--save', ''], { stdio: 'ignore' });
  const start = (name, ...args) => {
    const env = { XDG_CACHE_HOME: path.join(workspace.folder, name), LOOKSEE_REDIS_URL: `redis://127.0.0.1:${port}` };
    return workspace.start([path.join(ROOT, 'bin/looksee.js'), ...args], { cwd: workspace.folder, env });
  };
  let redis = startRedis();
  const server = start('server', 'server', '--port', '0', '--data', 'server-data', '--json');
  const { url, token, data } = JSON.parse(await once(server.stdout, 'data'));
  const workers = Array.from({ length: WORKERS }, (_, number) => start(`worker-${number}`, 'worker'));
  const onCount = async (count) => {
    if (count === 20) {
      // In mid-request, and not between two.
      await sleep(1000);
      workspace.stop(workers.shift());
      workers.push(start('heir', 'worker'));
    } else if (count === 50) {
      redis.kill('SIGKILL');
      await sleep(3000);
      redis = startRedis();
    }
  };
  try {
    const way = { flags: ['--server'], env: { LOOKSEE_SERVER_URL: url, LOOKSEE_TOKEN: token } };
    await drain(workspace, 'redis', way, { pids: () => workers.map(({ pid }) => pid), onCount });
    const files = fs.readdirSync(data, { recursive: true }).map((file) => path.join(data, file));
    const stored = files.filter((file) => file.endsWith('run.json')).length;
    const bytes = [
      ...new Map(files.map((file) => fs.statSync(file)).map(({ ino, size }) => [ino, size])).values(),
    ].reduce((sum, size) => sum + size);
    console.log(
      `  the server stored ${stored} runs, ${Math.round(bytes / stored / 1000)} kB each, in ${Math.round(memoryOf(server.pid))} MB of memory`,
    );
    if (stored !== CLIENTS * EACH) throw new Error('Each request must be stored once.');
  } finally {
    redis.kill('SIGKILL');
    for (const child of [...workers, server]) workspace.stop(child);
  }
}

/** 100 requests from 10 clients, on each queue. On Redis a worker is killed, and Redis restarted, on the way. */
export async function queue(workspace) {
  await embedded(workspace);
  await onRedis(workspace);
}
