import { randomInt } from 'node:crypto';
import dgram from 'node:dgram';
import { once } from 'node:events';
import fs from 'node:fs/promises';
import net from 'node:net';
import { errorCode } from './files.ts';
import { HAS_PROC, readProc } from './process-family.ts';
import { runProgram } from './programs.ts';

export interface PortListener {
  port: number;
  /** Whether one of the given processes holds it. */
  isOurs: boolean;
}

const [ESTABLISHED, LISTENING] = ['01', '0A'];
/** As `/proc` writes 127.x.x.x and ::1. */
const LOOPBACK = /^(?:(?:0{16}FFFF0000)?[\dA-F]{6}7F|0{24}01000000)$/;
/** A server with a full queue leaves a connection waiting. */
const CONNECT_MS = 10_000;
/** Below the ports that Linux and macOS give out by themselves, to any program at any moment. */
const RESERVABLE = [16_384, 32_768] as const;

const isBound = (socket: dgram.Socket | net.Server): Promise<boolean> =>
  once(socket, 'listening').then(
    () => true,
    (error) => (errorCode(error) === 'EADDRINUSE' ? false : Promise.reject(error)),
  );

async function isFree(port: number): Promise<boolean> {
  const server = net.createServer().listen(port, '127.0.0.1');
  if (!(await isBound(server))) return false;
  await once(server.close(), 'close');
  // It may still be taken on another address, such as ::1.
  return !(await openLoopback(port));
}

/**
 * A free port, which no Looksee gives to anyone else until it is disposed of. It stays unbound while its app builds or
 * restarts, so the UDP port of the same number is held as a lock that ends with this process.
 */
export async function reservePort(): Promise<{ port: number } & Disposable> {
  for (;;) {
    const port = randomInt(...RESERVABLE);
    const lock = dgram.createSocket('udp4').unref().bind(port, '127.0.0.1');
    if ((await isBound(lock)) && (await isFree(port))) return { port, [Symbol.dispose]: () => void lock.close() };
    lock.close();
  }
}

/** A connection to a port of this machine, by IPv4 or else IPv6. */
export async function connectLoopback(port: number): Promise<net.Socket | undefined> {
  for (const host of ['127.0.0.1', '::1']) {
    const socket = net.connect({ host, port, allowHalfOpen: true }).on('error', () => {});
    const signal = AbortSignal.timeout(CONNECT_MS);
    if (await once(socket, 'connect', { signal }).then(Boolean, () => false)) return socket;
    socket.destroy();
  }
  return undefined;
}

/** The loopback address at which a port is open, if any. */
export async function openLoopback(port: number): Promise<string | undefined> {
  const socket = await connectLoopback(port);
  const host = socket?.remoteAddress;
  socket?.destroy();
  return host;
}

async function descriptorsOf(pid: number): Promise<string[]> {
  const names = await fs.readdir(`/proc/${pid}/fd`).catch(() => []);
  return Promise.all(names.map((name) => fs.readlink(`/proc/${pid}/fd/${name}`).catch(() => '')));
}

async function procSockets(pids: number[], state: string) {
  const rows = `${readProc('net/tcp')}${readProc('net/tcp6')}`.split('\n').map((line) => line.trim().split(/\s+/));
  const held = new Set((await Promise.all(pids.map(descriptorsOf))).flat());
  return rows
    .filter((fields) => fields[3] === state)
    .map(([, own = '', peer = '', ...rest]) => ({ own, peer, isOurs: held.has(`socket:[${rest[6]}]`) }));
}

const portIn = (address: string): number => Number.parseInt(address.split(':')[1] ?? '', 16);

async function procListeners(pids: number[]): Promise<PortListener[]> {
  return (await procSockets(pids, LISTENING)).map(({ own, isOurs }) => ({ port: portIn(own), isOurs }));
}

/** The other ends of the connections that these processes have open. Only Linux tells. */
export async function listPeers(pids: number[]): Promise<{ port: number; isLocal: boolean }[]> {
  const open = HAS_PROC ? await procSockets(pids, ESTABLISHED) : [];
  return open.flatMap(({ peer, isOurs }) =>
    isOurs ? { port: portIn(peer), isLocal: LOOPBACK.test(peer.replace(/:.*/, '')) } : [],
  );
}

async function lsofListeners(pids: number[]): Promise<PortListener[]> {
  const lsof = process.platform === 'darwin' ? '/usr/sbin/lsof' : 'lsof';
  const { stdout } = await runProgram(lsof, ['-nP', '-iTCP', '-sTCP:LISTEN', '-Fpn']).catch((error) => {
    // It exits with 1 when it finds nothing.
    if (errorCode(error) === 'ENOENT') throw error;
    return error as { stdout: string };
  });
  return stdout.split(/^p/m).flatMap((entry) => {
    const isOurs = pids.includes(Number.parseInt(entry, 10));
    return [...entry.matchAll(/^n.*:(\d+)$/gm)].map(([, port]) => ({ port: Number(port), isOurs }));
  });
}

/** The machine's listening TCP sockets. */
export function listListeners(pids: number[]): Promise<PortListener[]> {
  return HAS_PROC ? procListeners(pids) : lsofListeners(pids);
}
