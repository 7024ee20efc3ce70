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
/** A port stays unbound while its app builds, and the system could offer it again meanwhile. */
const promised = new Set<number>();

/** A free port, which this process gives to no one else until it is disposed of. */
export async function reservePort(): Promise<{ port: number } & Disposable> {
  for (;;) {
    const server = net.createServer().listen(0, '127.0.0.1');
    await once(server, 'listening');
    const { port } = server.address() as net.AddressInfo;
    await once(server.close(), 'close');
    if (promised.has(port)) continue;
    promised.add(port);
    return { port, [Symbol.dispose]: () => void promised.delete(port) };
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
