// Runs in the app's Node processes, as part of the network's preload.
import { AsyncLocalStorage } from 'node:async_hooks';
import crypto from 'node:crypto';
import { EventEmitter } from 'node:events';
import fs from 'node:fs';
import type { IncomingMessage } from 'node:http';
import net from 'node:net';
import path from 'node:path';
import { PASS_FILE, START_FILE } from './protocol.ts';

/** A library that shuffles for the app is this near to it. */
const FRAMES = 8;
/** Reading the stack is slow, so a hot loop is taken to stay with whoever threw last. */
const MOST_INSPECTED = 2000;
/** A wider range is for a code or an id, and stays the system's own. */
const MOST_FACES = 1000;

/** The dice of a process's start, or of one request. */
interface Thrower {
  name: string;
  throws: number;
  isApp?: boolean;
  /** Null once it is known that there is no seed. */
  sequence?: (() => number) | null;
}

export function seededRandom(seed: string): () => number {
  let throws = 0;
  return () => crypto.createHash('sha256').update(`${seed} ${throws++}`).digest().readUIntBE(0, 6) / 2 ** 48;
}

/** What libraries throw for their own ends depends on what they have loaded and cached so far. */
function isCalledByApp(thrown: (...args: never[]) => unknown): boolean {
  const { prepareStackTrace, stackTraceLimit } = Error;
  const holder: { stack?: NodeJS.CallSite[] } = {};
  try {
    Object.assign(Error, { prepareStackTrace: (_: Error, sites: NodeJS.CallSite[]) => sites, stackTraceLimit: FRAMES });
    Error.captureStackTrace(holder, thrown);
    const files = holder.stack?.map((site) => site.getScriptNameOrSourceURL() || (site.isEval() ? 'a template' : ''));
    return files?.find((file) => file && !file.includes('node_modules'))?.startsWith('node:') === false;
  } catch {
    return false;
  } finally {
    Reflect.set(Error, 'prepareStackTrace', prepareStackTrace);
    Reflect.set(Error, 'stackTraceLimit', stackTraceLimit);
  }
}

function claimSequence(folder: string, name: string): (() => number) | null {
  try {
    const file = [PASS_FILE, START_FILE].map((one) => path.join(folder, one)).find(fs.existsSync);
    const seed = fs.readFileSync(file ?? '', 'utf8');
    const stem = `${seed}-${crypto.createHash('sha256').update(name).digest('hex').slice(0, 16)}`;
    let count = 0;
    while (fs.existsSync(path.join(folder, `${stem}-${count}`))) count++;
    fs.writeFileSync(path.join(folder, `${stem}-${count}`), '', { flag: 'wx' });
    return seededRandom(`${stem}-${count}`);
  } catch {
    // There is no seed, or another process was quicker.
    return null;
  }
}

export function loadDice(folder: string): void {
  const requests = new AsyncLocalStorage<Thrower>();
  const start: Thrower = {
    name: process.argv
      .slice(1, 2)
      .map((word) => path.basename(word))
      .join(),
    throws: 0,
  };
  const next = (thrown: (...args: never[]) => unknown): number | undefined => {
    const thrower = requests.getStore() ?? start;
    if (thrower.sequence === null) return undefined;
    if (thrower.throws++ < MOST_INSPECTED) thrower.isApp = isCalledByApp(thrown);
    if (!thrower.isApp) return undefined;
    const isOver = thrower === start && !fs.existsSync(path.join(folder, START_FILE));
    thrower.sequence = isOver ? null : (thrower.sequence ?? claimSequence(folder, thrower.name));
    return thrower.sequence?.();
  };

  const [{ random: realRandom }, { randomInt: realInt }] = [Math, crypto];
  Math.random = function random() {
    return next(random) ?? realRandom();
  };
  crypto.randomInt = function randomInt(...args: number[]) {
    const real = Reflect.apply(realInt, crypto, args);
    const [least = 0, limit = 0] = args.length === 1 ? [0, ...args] : args;
    const thrown = typeof real === 'number' && limit - least <= MOST_FACES ? next(randomInt) : undefined;
    return thrown === undefined ? real : least + Math.floor(thrown * (limit - least));
  } as typeof realInt;

  net.Server.prototype.emit = function (this: net.Server, event: string, ...args: unknown[]) {
    const tell = () => Reflect.apply(EventEmitter.prototype.emit, this, [event, ...args]) as boolean;
    const { method, url } = (event === 'request' && (args[0] as IncomingMessage)) || {};
    if (typeof url !== 'string') return tell();
    // A write may be the first to reach a store that the sides share.
    return requests.run(
      { name: url.split('?')[0] ?? '', throws: 0, sequence: method === 'GET' ? undefined : null },
      tell,
    );
  };
}
