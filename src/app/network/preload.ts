// Loaded through NODE_OPTIONS into each Node process of an app, to give it the ports of its own side.
import childProcess from 'node:child_process';
import cluster from 'node:cluster';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { isLoopback } from '../../core/loopback.ts';
import { loadDice, seededRandom } from '../dice/node-dice.ts';
import { DICE_VARIABLE } from '../dice/protocol.ts';
import {
  CALLED_FILE,
  HEARD_PREFIX,
  NETWORK_VARIABLE,
  type NetworkRules,
  parseTarget,
  REFUSED_FILE,
  RULES_FILE,
  SEED_VARIABLE,
} from './protocol.ts';

// biome-ignore lint/style/noProcessEnv: this is the entrance of a process
const { [NETWORK_VARIABLE]: folder = '', [SEED_VARIABLE]: dice, [DICE_VARIABLE]: diceFolder } = process.env;
const PACKAGE_MANAGER = /\/(?:npm|npx|pnpm|pnpx|yarn|corepack)(?:-cli|-[\d.]+)?(?:\.[cm]?js)?$/;

/** The map is removed while processes are still ending, and they must not fail on that. */
function attempt<Value>(work: () => Value): Value | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

const lookUp = (name: number | string) => attempt(() => parseTarget(fs.readlinkSync(path.join(folder, String(name)))));
const link = (name: string, target: number) => attempt(() => fs.symlinkSync(String(target), path.join(folder, name)));
const rules = (): NetworkRules | undefined =>
  attempt(() => JSON.parse(fs.readFileSync(path.join(folder, RULES_FILE), 'utf8')));

type SocketOptions = { port?: number | string; host?: string; path?: string };
const isOptions = (value: unknown): value is SocketOptions => typeof value === 'object' && value !== null;

function mapListening(): void {
  const { listen, address } = net.Server.prototype;
  const publicPorts = new WeakMap<net.Server, number>();
  net.Server.prototype.address = function () {
    const real = address.call(this);
    const port = publicPorts.get(this);
    return port && real && typeof real === 'object' ? { ...real, port } : real;
  };
  net.Server.prototype.listen = function (this: net.Server, ...args: unknown[]) {
    const [first, ...rest] = args;
    const asked = Number(isOptions(first) ? first.port : first);
    publicPorts.delete(this);
    // A cluster's primary listens for its workers, and is mapped there.
    if (!Number.isInteger(asked) || asked < 0 || asked > 65_535 || cluster.isWorker) {
      return Reflect.apply(listen, this, args);
    }
    const isMapped = asked > 0 && rules()?.given.includes(asked) === false;
    const port = isMapped ? (lookUp(asked)?.port ?? 0) : asked;
    if (isMapped) publicPorts.set(this, asked);
    this.prependOnceListener('listening', () => {
      const real = address.call(this);
      if (!real || typeof real === 'string') return;
      if (isMapped) link(String(asked), real.port);
      link(HEARD_PREFIX + real.port, asked || real.port);
    });
    return Reflect.apply(listen, this, [isOptions(first) ? { ...first, port } : port, ...rest]);
  } as typeof listen;
}

const noted = new Set<string>();
function note(file: string, line: string): void {
  if (!noted.has(file + line)) attempt(() => fs.appendFileSync(path.join(folder, file), `${line}\n`));
  noted.add(file + line);
}

/** Where a connection really goes; undefined if it is refused. */
function route(options: SocketOptions): SocketOptions | undefined {
  const { host = 'localhost', path: socket } = options;
  const port = Number(options.port);
  // A name without a dot is a service of a compose file.
  const mapped = !socket && (isLoopback(host) || !/[.:]/.test(host)) ? lookUp(port) : undefined;
  if (mapped) return { ...options, port: mapped.port, host: mapped.host ?? (isLoopback(host) ? host : 'localhost') };
  const known = rules();
  const isLocal = !socket && isLoopback(host);
  if (!known || (isLocal && (known.given.includes(port) || lookUp(HEARD_PREFIX + port)))) return options;
  if (socket ? !socket.match(known.storeSocket) : host.match(known.toolHost)) return options;
  const isOutOfReach = isLocal ? !known.foreign.includes(port) : !host.includes('.');
  if (known.mail?.usualPorts.includes(port) && (known.isSealed || isOutOfReach))
    return { ...options, host: '127.0.0.1', port: known.mail.port };
  const isBarred = isLocal && known.barred.includes(port);
  const isKeptIn = known.isSealed && (!isLocal || known.foreign.includes(port));
  note(isKeptIn ? REFUSED_FILE : CALLED_FILE, socket ?? `${isLocal ? 'localhost' : host}:${port}`);
  return isBarred || isKeptIn ? undefined : options;
}

/** Nothing listens at this port, so the caller gets a real refusal, by every way that it may wait for one. */
const NOWHERE = { host: '127.0.0.1', port: 1, path: undefined };

function mapConnecting(): void {
  const { connect } = net.Socket.prototype;
  net.Socket.prototype.connect = function (this: net.Socket, ...given: unknown[]) {
    // `net.connect` hands its arguments over as one list.
    const [first, ...rest] = Array.isArray(given[0]) ? given[0] : given;
    const host = typeof rest[0] === 'string' ? rest[0] : undefined;
    const isPath = typeof first === 'string' && Number.isNaN(Number(first));
    const options: SocketOptions = isOptions(first) ? first : isPath ? { path: first } : { port: first, host };
    if (!options.path && !(Number(options.port) > 0)) return Reflect.apply(connect, this, given);
    const routed = route({ ...options, host: options.host || undefined, path: options.path || undefined });
    // An error names the address that the app asked for, which is the same on both sides.
    if (routed?.port !== options.port) {
      this.prependOnceListener('error', (error: Error & { syscall?: string; code?: string; port?: number }) => {
        if (error.code !== 'ECONNREFUSED') return;
        const asked = options.path || `${options.host || 'localhost'}:${options.port}`;
        const message = `connect ECONNREFUSED ${asked}`;
        error.stack = error.stack?.replace(/^.*/, () => `Error: ${message}`);
        Object.assign(error, { message, port: Number(options.port) });
        if (this.listenerCount('error') === 0) throw error;
      });
    }
    const callback = rest.filter((one: unknown) => typeof one === 'function');
    return Reflect.apply(connect, this, [routed ?? { ...options, ...NOWHERE }, ...callback]);
  } as typeof connect;
}

/** Has a barred program fail, as it would if it were refused its connection. */
function barPrograms(): void {
  const isBarred = (...words: unknown[]) => {
    const pattern = rules()?.barredProgram;
    const [, program] = (pattern && words.flat().join(' ').match(pattern)) || [];
    if (program) note(REFUSED_FILE, program);
    return Boolean(program);
  };
  const starter = childProcess.ChildProcess.prototype as unknown as { spawn(options: { args: string[] }): unknown };
  const { spawn } = starter;
  starter.spawn = function (options) {
    return spawn.call(
      this,
      isBarred(options.args) ? Object.assign(options, { file: 'false', args: ['false'] }) : options,
    );
  };
  for (const name of ['spawnSync', 'execSync', 'execFileSync'] as const) {
    const run = childProcess[name] as (...args: unknown[]) => never;
    childProcess[name] = (...args: unknown[]) =>
      isBarred(args[0], Array.isArray(args[1]) ? args[1] : []) ? run('false') : run(...args);
  }
}

if (folder && !PACKAGE_MANAGER.test(process.argv[1] ?? '')) {
  mapListening();
  mapConnecting();
  barPrograms();
  if (diceFolder) loadDice(diceFolder);
  // Each script has its own sequence, or two seeds would make the same keys.
  if (dice) Math.random = seededRandom([dice, ...process.argv.slice(1).map((word) => path.basename(word))].join());
}
