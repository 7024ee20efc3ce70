import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { makeShop, shopConfig } from '../agents/shop.js';
import { anotherMachine } from '../support/machine.js';
import { CONFIG, looksee, makeProject, startLooksee, writeFiles } from '../support/project.js';

export const page = (label, word = 'Tea') => ({ 'page.html': `<h1>Shop</h1><p>${word}</p><!-- ${label} -->` });

/** A shop whose build notes the page's label, and then waits until the gate is opened. */
export function gatedShop(env, config = {}) {
  const notes = makeProject();
  const [log, gate] = ['built', 'gate'].map((name) => path.join(notes, name));
  const build = `
    const fs = require('node:fs');
    const label = /<!-- (.*) -->/.exec(fs.readFileSync('page.html', 'utf8'))?.[1];
    if (label) fs.appendFileSync(${JSON.stringify(log)}, label + '\\n');
    setInterval(() => fs.existsSync(${JSON.stringify(gate)}) && process.exit(), 30);`;
  const runbook = { build: 'node build.js', serve: { cmd: 'node server.js' } };
  const cwd = makeShop({ 'build.js': build, [CONFIG]: shopConfig({ runbook, ...config }) });
  const ask = (...args) => looksee(cwd, args, env);
  return {
    cwd,
    ask,
    open: () => fs.writeFileSync(gate, ''),
    built: () => (fs.existsSync(log) ? fs.readFileSync(log, 'utf8').trim().split('\n') : []),
    stored: (id) => JSON.parse(fs.readFileSync(path.join(cwd, '.looksee/runs', id, 'run.json'), 'utf8')),
    async detach(files, ...flags) {
      writeFiles(cwd, files);
      const { exit, json } = await ask('verify', '--detach', ...flags);
      expect(exit, JSON.stringify(json)).toBe(0);
      return json;
    },
  };
}

export async function freePort() {
  const server = net.createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** A real Redis that keeps nothing on disk, so that a restart loses all that it had. */
async function startRedis() {
  const port = await freePort();
  let child;
  const stop = async () => child.kill('SIGKILL') && once(child, 'exit');
  const start = async () => {
    child = spawn('redis-server', ['--port', String(port), '--bind', '127.0.0.1', '--save', ''], { cwd: os.tmpdir() });
    await new Promise((ready, fail) =>
      child.on('error', fail).stdout.on('data', (text) => String(text).includes('Ready to accept') && ready()),
    );
  };
  await start();
  onTestFinished(stop);
  return { url: `redis://127.0.0.1:${port}`, start, stop };
}

/** Starts a command that stays, and resolves once it has printed something. */
async function startService(env, args) {
  const { child, finished } = startLooksee(env.HOME, args, env);
  const end = (signal = 'SIGTERM') => {
    child.kill(signal);
    return finished;
  };
  onTestFinished(() => end());
  const [said] = await Promise.race([once(child.stdout, 'data'), once(child.stderr, 'data')]);
  return { said, end };
}

/** Redis and a server, and the variables that lead a client there. */
export async function startTeam(clientEnv) {
  const redis = await startRedis();
  const machine = anotherMachine();
  const args = ['server', '--redis', redis.url, '--port', String(await freePort()), '--json'];
  const startServer = () => startService(machine, args);
  const server = await startServer();
  const { url, token, data } = JSON.parse(server.said);
  const client = { LOOKSEE_SERVER_URL: url, LOOKSEE_TOKEN: token, ...clientEnv };
  const startWorker = (name, env) =>
    startService(anotherMachine(env), ['worker', '--redis', redis.url, '--name', name]);
  const get = (route) => fetch(url + route, { headers: { authorization: `Bearer ${token}` } });
  return { redis, server, url, data, client, get, startServer, startWorker };
}
