import { once } from 'node:events';
import net from 'node:net';
import { fileURLToPath } from 'node:url';
import { exists } from './files.ts';

const THIS_MACHINE = /^(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\])$/;

async function tryConnecting({ protocol, hostname, port }: URL, limitMs: number, signal?: AbortSignal) {
  const socket = net.connect(Number(port) || (protocol === 'https:' ? 443 : 80), hostname.replace(/^\[|\]$/g, ''));
  try {
    return await Promise.race([
      once(socket, 'connect', { signal }).then(() => 'open' as const),
      once(socket.setTimeout(limitMs), 'timeout').then(() => 'silent' as const),
    ]);
  } catch {
    signal?.throwIfAborted();
    return 'refused';
  } finally {
    socket.destroy();
  }
}

/** Whether something listens at an address. It sends no request, so it needs no login or certificate. */
export async function isReachable(address: string, signal: AbortSignal): Promise<boolean> {
  const url = new URL(address);
  return url.protocol === 'file:' ? exists(fileURLToPath(url)) : (await tryConnecting(url, 3000, signal)) === 'open';
}

/** Whether a connection to the address is refused. A slow or distant server is not taken for a missing one. */
export async function isRefused(address: string): Promise<boolean> {
  const url = new URL(address);
  return THIS_MACHINE.test(url.hostname) && (await tryConnecting(url, 1000)) === 'refused';
}
