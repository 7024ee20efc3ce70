import { once } from 'node:events';
import net from 'node:net';
import { fileURLToPath } from 'node:url';
import { exists } from './files.ts';

const TIME_LIMIT_MS = 3000;

/** Whether something listens at an address. It sends no request, so it needs no login or certificate. */
export async function isReachable(address: string, signal: AbortSignal): Promise<boolean> {
  const { protocol, hostname, port } = new URL(address);
  if (protocol === 'file:') return exists(fileURLToPath(address));
  const host = hostname.replace(/^\[|\]$/g, '');
  const socket = net.connect({ host, port: Number(port || (protocol === 'https:' ? 443 : 80)) });
  socket.setTimeout(TIME_LIMIT_MS, () => socket.destroy(new Error('No answer.')));
  try {
    await once(socket, 'connect', { signal });
    return true;
  } catch {
    signal.throwIfAborted();
    return false;
  } finally {
    socket.destroy();
  }
}
