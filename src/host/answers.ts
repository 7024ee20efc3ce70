import net from 'node:net';

/** Whether a connection to the address is refused. A slow or distant server is not taken for a missing one. */
export function isRefused(url: string): Promise<boolean> {
  const { hostname, port, protocol } = new URL(url);
  if (!/^(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\])$/.test(hostname)) return Promise.resolve(false);
  return new Promise((resolve) => {
    const socket = net.connect(Number(port) || (protocol === 'https:' ? 443 : 80), hostname.replace(/[[\]]/g, ''));
    const settle = (refused: boolean) => () => {
      socket.destroy();
      resolve(refused);
    };
    socket.setTimeout(1000, settle(false)).on('connect', settle(false)).on('error', settle(true));
  });
}
