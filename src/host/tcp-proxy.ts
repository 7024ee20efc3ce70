import { once } from 'node:events';
import net from 'node:net';
import { connectLoopback } from './ports.ts';

export interface LoopbackServer extends Disposable {
  port: number;
}

export interface TcpProxy extends LoopbackServer {
  leadTo(port: number | undefined): void;
}

/** Hands each connection to `serve`, and drops those that are still open when it is disposed of. */
export async function serveLoopback(serve: (visitor: net.Socket) => Promise<void>, port = 0): Promise<LoopbackServer> {
  const visitors = new Set<net.Socket>();
  const server = net.createServer({ allowHalfOpen: true, noDelay: true }, (visitor) => {
    visitors.add(visitor);
    visitor.on('error', () => {}).on('close', () => visitors.delete(visitor));
    serve(visitor).catch(() => visitor.destroy());
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return {
    port: (server.address() as net.AddressInfo).port,
    [Symbol.dispose]() {
      server.close();
      for (const visitor of visitors) visitor.destroy();
    },
  };
}

/** A loopback port that passes bytes on unchanged, WebSockets included, and tells when a visitor sends any. */
export async function openTcpProxy(onVisit: () => void, port = 0): Promise<TcpProxy> {
  let target: number | undefined;
  const server = await serveLoopback(async (visitor) => {
    const app = target && (await connectLoopback(target));
    if (!app) return void visitor.destroy();
    if (visitor.destroyed) return void app.destroy();
    app.setNoDelay().on('error', () => visitor.destroy());
    visitor.on('data', onVisit).on('close', () => app.destroy());
    visitor.pipe(app).pipe(visitor);
  }, port);
  return { ...server, leadTo: (real) => (target = real) };
}
