import { once } from 'node:events';
import http from 'node:http';
import { expect, onTestFinished, test, vi } from 'vitest';
import { makeContext } from '../support/context.js';
import { makeRepository, SERVE, serverOf, startHead } from '../support/starting.js';

const start = (files, runbook = SERVE) => startHead(makeContext(makeRepository(files)), runbook);
const pageOf = (expression, listen) => serverOf(`'<!doctype html><p>' + ${expression}`, listen);
const ASK = `const ask = (url) => fetch(url).then((answer) => answer.text(), (error) => error.cause.message);`;
const relay = (url) => `${ASK} require('node:http').createServer(async (request, response) =>
  response.end(request.url === '/ask' ? await ask(${url}) : 'Hello')).listen(process.env.PORT)`;

/** Stands for the user's own development server. */
async function usersServer() {
  const asked = vi.fn((_, response) => response.end("the user's"));
  const server = http.createServer(asked).listen(0, '127.0.0.1');
  onTestFinished(() => server.close());
  await once(server, 'listening');
  return { asked, port: server.address().port };
}

test("two sides listen at one fixed port at once, which the user's own server holds too", async () => {
  const { asked, port } = await usersServer();
  const sides = await Promise.all(['one', 'two'].map((word) => start({ 'server.js': pageOf(`'${word}'`, port) })));
  expect(sides.map(({ app }) => app.url)).toEqual([`http://localhost:${port}`, `http://localhost:${port}`]);
  expect(await Promise.all(sides.map(({ get }) => get()))).toEqual(['<!doctype html><p>one', '<!doctype html><p>two']);
  expect(asked).not.toHaveBeenCalled();
});

test("a process that calls its API at a fixed port gets its own side's", async () => {
  const { asked, port } = await usersServer();
  const files = { 'api.js': serverOf('"our API"', port), 'server.js': relay(`'http://localhost:${port}'`) };
  const { get } = await start(files, { ...SERVE, services: [{ name: 'api', cmd: 'node api.js', port }] });
  expect(await get('/ask')).toBe('our API');
  expect(asked).not.toHaveBeenCalled();
});

test("a confined app is kept from the user's server, and another is seen to reach it", async () => {
  const { port } = await usersServer();
  const files = { 'server.js': relay(`'http://127.0.0.1:${port}'`) };
  const [confined, free] = await Promise.all([start(files, { ...SERVE, confined: true }), start(files)]);
  expect(await free.app.servers.data()).toEqual({ isOwn: true, outside: [], unanswered: [] });
  expect([await confined.get('/ask'), await free.get('/ask')]).toEqual([
    `connect ECONNREFUSED 127.0.0.1:${port}`,
    "the user's",
  ]);
  expect(await free.app.servers.data()).toEqual({ isOwn: false, outside: [`localhost:${port}`], unanswered: [] });
  expect(await confined.app.servers.data()).toEqual({ isOwn: true, outside: [], unanswered: [`localhost:${port}`] });
});

test('a Python server gets its fixed port mapped too', async () => {
  const { asked, port } = await usersServer();
  const { app, get } = await start(
    { 'index.html': '<p>Python' },
    { serve: { cmd: `python3 -m http.server ${port} --bind 127.0.0.1` } },
  );
  expect([app.url, await get(), app.log()]).toEqual([
    `http://localhost:${port}`,
    '<p>Python',
    expect.stringContaining(`port ${port}`),
  ]);
  expect(asked).not.toHaveBeenCalled();
});

test('a clustered server is mapped in its primary', async () => {
  const server = `const cluster = require('node:cluster');
    if (cluster.isPrimary) cluster.fork(), cluster.fork(); else { ${pageOf('"worker"')} }`;
  expect(await (await start({ 'server.js': server })).get()).toContain('worker');
});

test('a script that hands its port to a program past the map is started again with a real one', async () => {
  const files = { 'index.php': '<p>PHP', 'package.json': '{"scripts": {"start": "php -S 127.0.0.1:$PORT"}}' };
  const sides = await Promise.all([1, 2].map(() => start(files, { serve: { cmd: 'npm start' } })));
  expect(await Promise.all(sides.map(({ get }) => get()))).toEqual(['<p>PHP', '<p>PHP']);
  expect(sides.map(({ app }) => app.url)).toEqual(['http://localhost:23000', 'http://localhost:23000']);
});

test('of two servers behind one command, the one with pages is the app', async () => {
  const api = `require('node:http').createServer((_, response) =>
    response.writeHead(200, { 'content-type': 'application/json' }).end('{}')).listen(process.env.PORT);`;
  const { app, get } = await start({ 'server.js': `${api} ${pageOf('"front"', 5173)}` });
  expect([app.url, await get(), await get('http://localhost:23000')]).toEqual([
    'http://localhost:5173',
    expect.stringContaining('front'),
    '{}',
  ]);
});

test('a server that takes any port is found, and one that refuses localhost is called by number', async () => {
  const server = `require('node:http').createServer(({ headers }, response) =>
    response.writeHead(headers.host.startsWith('127.') ? 200 : 400).end('<p>')).listen(0)`;
  expect((await start({ 'server.js': server })).app.url).toBe('http://127.0.0.1:23000');
});

test('services start in the order of their needs, and a circle is refused', async () => {
  const service = (name, needs) => ({ name, needs, cmd: `echo ${name}; node server.js` });
  const files = { 'server.js': serverOf('"Hello"') };
  const { app } = await start(files, { ...SERVE, services: [service('api', ['queue']), service('queue')] });
  expect(app.log()).toBe('[queue] queue\n[api] api\n');
  const circle = start(files, { ...SERVE, services: [service('a', ['b']), service('b', ['a'])] });
  await expect(circle).rejects.toThrow('a → b → a');
});

test.each([
  ['a worker', { ...SERVE, services: [{ name: 'mail', cmd: 'node broken.js', worker: true }] }],
  ['a server under --watch', { serve: { cmd: 'node --watch broken.js', readyWhen: { timeoutMs: 600_000 } } }],
])('%s that crashes fails the start with its own error', async (_, runbook) => {
  const server = `setTimeout(() => { ${serverOf('"Hello"')} }, 1000)`;
  const { failure } = await start({ 'server.js': server, 'broken.js': `throw new TypeError('no queue')` }, runbook);
  expect(failure).toMatchObject({ class: 'deliverable', lines: expect.arrayContaining(['TypeError: no queue']) });
});
