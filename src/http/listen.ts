import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import type { Hono } from 'hono';
import { DefectError } from '../core/defect.ts';
import { errorCode } from '../host/files.ts';

/** Serves an app until the signal ends it, and resolves to its port. Port 0 stands for any that is free. */
export async function listenHttp(
  app: Hono,
  { port, host = '127.0.0.1', signal }: { port: number; host?: string; signal: AbortSignal },
): Promise<number> {
  signal.throwIfAborted();
  const server = http.createServer(getRequestListener(app.fetch));
  await once(server.listen({ port, host, signal }), 'listening').catch((error) => {
    const why = errorCode(error) === 'EADDRINUSE' ? 'is in use' : `cannot be opened (${errorCode(error)})`;
    throw new DefectError('start_failed', `Port ${port} ${why}.`, 'Give --port another, or 0 for any that is free.');
  });
  signal.addEventListener('abort', () => server.closeAllConnections());
  return (server.address() as AddressInfo).port;
}
