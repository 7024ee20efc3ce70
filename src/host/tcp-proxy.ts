import { once } from 'node:events';
import net from 'node:net';
import { connectLoopback } from './ports.ts';

export interface TcpProxy extends Disposable {
  port: number;
  leadTo(port: number | undefined): void;
}

/** A loopback port that passes bytes on unchanged, WebSockets included, and tells when a visitor sends any. */
export async function openTcpProxy(onVisit: () => void, port = 0): Promise<TcpProxy> {
  const visitors = new Set<net.Socket>();
  let target: number | undefined;
  const server = net.createServer({ allowHalfOpen: true, noDelay: true }, async (visitor) => {
    visitors.add(visitor);
    visitor.on('error', () => {}).on('close', () => visitors.delete(visitor));
    const app = target && (await connectLoopback(target));
    if (!app || visitor.destroyed) return void [visitor, app || undefined].map((socket) => socket?.destroy());
    app.setNoDelay().on('error', () => visitor.destroy());
    visitor.on('data', onVisit).on('close', () => app.destroy());
    visitor.pipe(app).pipe(visitor);
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return {
    port: (server.address() as net.AddressInfo).port,
    leadTo(real) {
      target = real;
    },
    [Symbol.dispose]() {
      server.close();
      for (const visitor of visitors) visitor.destroy();
    },
  };
}
