import fs from 'node:fs/promises';
import path from 'node:path';
import type { Environment } from '../../core/context.ts';
import { readText, unlessMissing, writeWhole } from '../../host/files.ts';
import { packagePath } from '../../host/installation.ts';
import { listListeners } from '../../host/ports.ts';
import {
  HEARD_PREFIX,
  NETWORK_VARIABLE,
  parseTarget,
  REACHED_FILE,
  REFUSED_FILE,
  RULES_FILE,
  type Rules,
} from './protocol.ts';

/**
 * The ports of one side. Pages and watched processes use public numbers, which are the same on both sides; each
 * leads to a real port that is this side's alone.
 */
export class PortMap {
  readonly #folder: string;
  readonly #assigned = new Map<number, string>();
  #rules: Rules = { given: [], foreign: [], barred: [], isClosed: false };

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** The environment in which Node and Python processes follow the map. */
  watching(env: Environment): Environment {
    const preload = `--require ${JSON.stringify(packagePath('dist/network-preload.cjs'))}`;
    return {
      ...env,
      NODE_OPTIONS: [env.NODE_OPTIONS, preload].filter(Boolean).join(' '),
      PYTHONPATH: [packagePath('shims/python'), env.PYTHONPATH].filter(Boolean).join(path.delimiter),
      [NETWORK_VARIABLE]: this.#folder,
    };
  }

  /** Leads a public port to a real one that Looksee has reserved. */
  async assign(publicPort: number, real: number, host?: string): Promise<void> {
    this.#assigned.set(publicPort, host ? `${host}:${real}` : String(real));
    await this.#setRules({ given: [...this.#rules.given, real] });
    await this.lead(publicPort, this.#assigned.get(publicPort) as string);
  }

  /** Leads a public port to where its server turned out to listen. */
  async lead(publicPort: number, target: number | string): Promise<void> {
    const file = path.join(this.#folder, String(publicPort));
    await fs.symlink(String(target), `${file}.new`);
    await fs.rename(`${file}.new`, file);
  }

  /** Notes which ports of this machine are somebody else's. */
  async survey(): Promise<void> {
    const open = new Set((await listListeners([])).map(({ port }) => port));
    await this.#setRules({ foreign: [...open].filter((port) => !this.#rules.given.includes(port)) });
  }

  /** Puts those ports out of bounds, but for the `named` ones. */
  bar(named: number[]): Promise<void> {
    return this.#setRules({ barred: this.#rules.foreign.filter((port) => !named.includes(port)) });
  }

  /** Forgets the listeners and connections so far. */
  async forget(): Promise<void> {
    const stale = (await fs.readdir(this.#folder)).filter((name) => name !== RULES_FILE);
    await Promise.all(stale.map((name) => fs.rm(path.join(this.#folder, name), { force: true })));
    for (const [publicPort, target] of this.#assigned) await this.lead(publicPort, target);
  }

  /** Refuses every connection that leaves the side, until the result is disposed of. */
  async close(): Promise<AsyncDisposable> {
    await this.#setRules({ isClosed: true });
    return { [Symbol.asyncDispose]: () => this.#setRules({ isClosed: false }) };
  }

  get rules(): Rules {
    return this.#rules;
  }

  async #setRules(changed: Partial<Rules>): Promise<void> {
    this.#rules = { ...this.#rules, ...changed };
    await writeWhole(path.join(this.#folder, RULES_FILE), JSON.stringify(this.#rules));
  }

  #read(name: string): Promise<string | undefined> {
    return unlessMissing(fs.readlink(path.join(this.#folder, name)));
  }

  async realOf(publicPort: number): Promise<number | undefined> {
    const target = await this.#read(String(publicPort));
    return target === undefined ? undefined : parseTarget(target).port;
  }

  /** The number that a watched process asked for, when it came to listen at this real port. */
  async askedFor(real: number): Promise<number | undefined> {
    return Number(await this.#read(HEARD_PREFIX + real)) || undefined;
  }

  /** Each public port with its real one. */
  async entries(): Promise<[publicPort: number, real: number][]> {
    const ports = (await fs.readdir(this.#folder)).filter((name) => /^\d+$/.test(name)).map(Number);
    return Promise.all(ports.map(async (port): Promise<[number, number]> => [port, (await this.realOf(port)) ?? port]));
  }

  async #addresses(file: string): Promise<string[]> {
    return [...new Set((await readText(path.join(this.#folder, file)))?.split('\n').filter(Boolean))];
  }

  /** What the side's processes have connected to that is not its own. */
  reached(): Promise<string[]> {
    return this.#addresses(REACHED_FILE);
  }

  /** What they were kept from. */
  refused(): Promise<string[]> {
    return this.#addresses(REFUSED_FILE);
  }
}
