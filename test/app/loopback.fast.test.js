import dgram from 'node:dgram';
import { once } from 'node:events';
import net from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { reservePort } from '../../src/host/ports.ts';
import { isReachable, isRefused } from '../../src/host/reachable.ts';
import { openTcpProxy, serveLoopback } from '../../src/host/tcp-proxy.ts';

async function held(opening) {
  const resource = await opening;
  onTestFinished(() => resource[Symbol.dispose]());
  return resource;
}

const echo = () => held(serveLoopback(async (visitor) => void visitor.pipe(visitor)));

test('an open port is reachable, and a closed one is refused', async () => {
  const { signal } = new AbortController();
  const [open, closed] = [await echo(), await held(reservePort())].map(({ port }) => `http://127.0.0.1:${port}`);
  expect([await isReachable(open, signal), await isRefused(open)]).toEqual([true, false]);
  expect([await isReachable(closed, signal), await isRefused(closed)]).toEqual([false, true]);
  await expect(isReachable(open, AbortSignal.abort())).rejects.toThrow();
});

test('a proxy hangs up until it leads somewhere, and then passes bytes on', async () => {
  const onVisit = vi.fn();
  const proxy = await held(openTcpProxy(onVisit));
  await once(net.connect(proxy.port, '127.0.0.1').resume(), 'close');
  proxy.leadTo((await echo()).port);
  expect(await text(net.connect(proxy.port, '127.0.0.1').end('hello'))).toBe('hello');
  expect(onVisit).toHaveBeenCalled();
});

test('a reserved port is locked against other processes, and is none that the system gives out', async () => {
  const { port } = await held(reservePort());
  expect(port).toBeLessThan(32_768);
  const rival = dgram.createSocket('udp4').bind(port, '127.0.0.1');
  onTestFinished(() => rival.close());
  await expect(once(rival, 'listening')).rejects.toMatchObject({ code: 'EADDRINUSE' });
});
