import { once } from 'node:events';
import net from 'node:net';

export interface Doorway extends Disposable {
  port: number;
  leadTo(origin: string): void;
}

/** A loopback port that passes bytes on unchanged, WebSockets included, and tells when a visitor sends any. */
export async function openDoorway(onVisit: () => void): Promise<Doorway> {
  const visitors = new Set<net.Socket>();
  let target: URL | undefined;
  const server = net.createServer({ allowHalfOpen: true, noDelay: true }, (visitor) => {
    if (!target) return void visitor.destroy();
    const host = target.hostname.replace(/^\[|\]$/g, '');
    const app = net.connect({ host, port: Number(target.port), allowHalfOpen: true, noDelay: true });
    visitors.add(visitor);
    app.on('error', () => visitor.destroy());
    visitor.on('error', () => {}).on('data', onVisit);
    visitor.on('close', () => {
      visitors.delete(visitor);
      app.destroy();
    });
    visitor.pipe(app).pipe(visitor);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    port: (server.address() as net.AddressInfo).port,
    leadTo(origin) {
      target = new URL(origin);
    },
    [Symbol.dispose]() {
      server.close();
      for (const visitor of visitors) visitor.destroy();
    },
  };
}
