import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import os from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { deploy } from '../../src/app/deploy.ts';
import { quoteVariables } from '../../src/app/start/environment.ts';
import { LIMITS } from '../../src/core/limits.ts';
import { makeContext } from '../support/context.js';
import { read } from '../support/files.js';
import { eventually, stillAlive } from '../support/processes.js';
import { makeProject, writeFiles } from '../support/project.js';
import { makeRepository, SERVE, STUBBORN, serverOf, startHead } from '../support/starting.js';

const start = (files, runbook = SERVE, env = {}) => startHead(makeContext(makeRepository(files), env), runbook);
const HELLO = { 'server.js': serverOf('"Hello"') };
const HAS_IPV6 = Object.values(os.networkInterfaces()).some((list) => list.some(({ address }) => address === '::1'));

test('it builds, starts services, seeds and serves, with its variables whole in any quotes', async () => {
  const files = {
    'api/server.js': `${serverOf('process.env.WHO')}; console.log('api up')`,
    'web/server.js': `${serverOf('JSON.stringify([process.argv.slice(2), process.env.API])')}; console.log('web up')`,
  };
  const { app, get, real, buildLog, stop } = await start(
    files,
    {
      cwd: 'web',
      env: { API: 'http://localhost:${MY_API_PORT}' },
      build: ['echo one > ${DATA_DIR}/order', 'echo two >> $DATA_DIR/order'],
      services: [{ name: 'my-api', cmd: 'node server.js', cwd: 'api', env: { WHO: 'api on ${PORT}' }, readyWhen: {} }],
      seed: `node -e "fetch(process.env.API).then((answer) => answer.text()).then(console.log)" >> '\${DATA_DIR}/order'`,
      serve: { cmd: `node server.js \${DATA_DIR} "\${DATA_DIR}" '\${DATA_DIR}' \${PORT}` },
    },
    { XDG_CACHE_HOME: makeProject() },
  );
  const [[data, ...rest], api] = JSON.parse(await get());
  expect([data, rest]).toEqual([expect.stringContaining(' '), [data, data, new URL(app.url).port]]);
  expect(read(data, 'order')).toBe(`one\ntwo\napi on ${new URL(api).port}\n`);
  expect([app.log(), app.log(Date.now() + 1000), app.isRunning()]).toEqual(['[my-api] api up\nweb up\n', '', true]);
  expect(buildLog).toContain('$ echo one');
  const realApi = await real(api);
  await stop();
  await expect(fetch(realApi)).rejects.toThrow();
  expect(fs.existsSync(data)).toBe(false);
});

test('escaped quotes and other variables are left to the shell', () => {
  expect(quoteVariables(`a \\' \${X} \\\${X} "it's \${X}" '\\' \${X} '$X' \${Y}`, ['X'])).toBe(
    `a \\' "\${X}" \\\${X} "it's \${X}" '\\' "\${X}" '$X' \${Y}`,
  );
});

test('commands get a quiet environment, without what a hook or a script left in it', async () => {
  const leaked = { GIT_DIR: '/x', npm_execpath: '/x', npm_config_local_prefix: '/x', FORCE_COLOR: '1', HOST: 'x' };
  const given = { ...leaked, npm_config_cache: '/kept', PORT: '1', PATH: `/x/node_modules/.bin:${process.env.PATH}` };
  const { get, checkout, app } = await start({ 'server.js': serverOf('JSON.stringify(process.env)') }, SERVE, given);
  const env = JSON.parse(await get());
  expect(Object.keys(leaked).filter((name) => name in env)).toEqual([]);
  expect(env).toMatchObject({ npm_config_cache: '/kept', BROWSER: 'none', NO_COLOR: '1', PORT: new URL(app.url).port });
  expect(env.PATH.split(':').filter((part) => part.endsWith('.bin'))).toEqual([`${checkout.root}/node_modules/.bin`]);
});

test('in place, it installs only what is missing, seeds nothing and caches nothing', async () => {
  const folder = makeProject(HELLO);
  const context = makeContext(folder);
  const runbook = { ...SERVE, install: 'mkdir -p node_modules; echo once >> node_modules/log', seed: 'touch seeded' };
  for (const label of ['first', 'second']) {
    const { app } = await deploy(context, { root: folder, folder, copied: [] }, runbook, { label, inPlace: true });
    await app[Symbol.asyncDispose]();
  }
  expect([read(folder, 'node_modules/log'), fs.readdirSync(folder)]).toEqual(['once\n', ['node_modules', 'server.js']]);
});

test.each(['127.0.0.1', 'localhost', ...(HAS_IPV6 ? ['::1'] : [])])('a server at %s alone is found', async (host) => {
  const { get } = await start({ 'server.js': serverOf('"Hello"', `process.env.PORT, '${host}'`) });
  expect(await get()).toBe('Hello');
});

test('it waits through a first compile, and takes an error page for an answer', async () => {
  const server = `let asked = 0;
    require('node:http').createServer((_, response) => response.writeHead(++asked < 3 ? 503 : 500).end(String(asked)))
      .listen(process.env.PORT)`;
  expect(await (await start({ 'server.js': server })).get()).toBe('4');
});

test('a server that is put in the background counts as running, and is ended', async () => {
  const { get, app, stop } = await start(
    { 'server.js': serverOf('process.pid') },
    { serve: { cmd: 'node server.js &' } },
  );
  const pid = Number(await get());
  expect(app.isRunning()).toBe(true);
  await stop();
  expect(stillAlive([pid])).toEqual([]);
});

test('a stranger on the port is not taken for the app, is not asked, and lives on', async () => {
  const meeting = makeProject();
  const install = 'echo $PORT > "$MEETING/port"; until [ -f "$MEETING/taken" ]; do sleep 0.05; done';
  const starting = start({}, { install, serve: { cmd: 'sleep 600' } }, { MEETING: meeting });
  await eventually(() => expect(read(meeting, 'port')).toMatch(/\n/));
  const asked = vi.fn();
  const stranger = http.createServer(asked).listen(Number(read(meeting, 'port')), '127.0.0.1');
  onTestFinished(() => stranger.close());
  await once(stranger, 'listening');
  writeFiles(meeting, { taken: '' });
  expect((await starting).failure).toMatchObject({ class: 'env', lines: [expect.stringContaining('did not start')] });
  expect(asked).not.toHaveBeenCalled();
});

const silentServer = `require('node:net').createServer(() => {}).listen(process.env.PORT)`;
const within = (cmd, timeoutMs) => ({ serve: { cmd, readyWhen: { timeoutMs } } });
test.each([
  ['a broken import', `require('./gone')`, SERVE, 'serve', 'deliverable', /^Error: Cannot find module '.\/gone'/],
  ['a syntax error', 'let a = = 1', SERVE, 'serve', 'deliverable', /^server.js:1\nlet a = = 1\nSyntaxError/],
  ['a thrown error', `throw new Error('No')`, SERVE, 'serve', 'deliverable', /Error: No\n.*\(server.js:1:7\)$/],
  ['an exit without a word', '', SERVE, 'serve', 'ambiguous', /exited with code 0 without serving/],
  ['no answer', silentServer, within('node server.js', 1500), 'serve', 'ambiguous', /within 1.5 s/],
  ['a missing program', '', { ...SERVE, install: 'no-such-tool' }, 'install', 'env', /no-such-tool.*not found/],
  ['a killed build', '', { ...SERVE, build: 'kill -9 $$' }, 'build', 'env', /SIGKILL/],
  ['a silent seed', '', { ...SERVE, seed: 'exit 3' }, 'seed', 'ambiguous', /code 3/],
  ['a missing folder', '', { ...SERVE, cwd: 'web' }, 'serve', 'ambiguous', /web does not exist/],
])('%s is a failure that leaves nothing behind', async (_, server, runbook, stage, fault, lines) => {
  const context = makeContext(makeRepository({ 'server.js': server }));
  const { failure, checkout } = await startHead(context, runbook);
  expect([failure.stage, failure.class, failure.lines.join('\n')]).toEqual([
    stage,
    fault,
    expect.stringMatching(lines),
  ]);
  expect(context.cached('work')).toEqual([path.dirname(checkout.root)]);
});

test('a build that never ends is ended, and a flood of output is cut', async () => {
  const runbook = { ...SERVE, build: ['yes | head -c 3000000', 'sleep 600'] };
  const { failure, buildLog } = await start({}, runbook, { LOOKSEE_COMMAND_TIMEOUT_MS: '3000' });
  expect(failure).toMatchObject({ command: 'sleep 600', lines: [expect.stringContaining('did not finish')] });
  expect(buildLog).toMatch(/^\[earlier output was cut\]/);
  expect(buildLog.length).toBeLessThan(LIMITS.commandLog.value + 100);
});

test.runIf(process.platform === 'linux').each(['build', 'serve'])(
  'an abort during the %s ends every process',
  async (stage) => {
    const PIDS = path.join(makeProject(), 'pids');
    const context = makeContext(makeRepository({ 'server.js': STUBBORN }), { PIDS });
    const starting = startHead(context, { ...SERVE, ...(stage === 'build' && { build: 'node server.js' }) });
    const pids = await eventually(() => JSON.parse(fs.readFileSync(PIDS)));
    context.abort();
    await expect(starting).rejects.toMatchObject({ name: 'AbortError' });
    expect(stillAlive(pids)).toEqual([]);
  },
);
