import fs from 'node:fs/promises';
import path from 'node:path';
import type { Environment } from '../../core/context.ts';
import { readText, unlessMissing, writeWhole } from '../../host/files.ts';
import { packagePath, withPreload } from '../../host/installation.ts';
import { withPhpSettings } from '../../host/php-settings.ts';
import { listListeners } from '../../host/ports.ts';
import { SCRATCH_PREFIX } from '../../host/scratch.ts';
import { MAIL_PORT_VARIABLE } from '../mail/mail-settings.ts';
import {
  CALLED_FILE,
  HEARD_PREFIX,
  NETWORK_VARIABLE,
  type NetworkRules,
  parseTarget,
  REFUSED_FILE,
  RULES_FILE,
} from './protocol.ts';

/** Prisma fetches its engines when it first needs them, and development servers ask for their newest version. */
const TOOL_HOST = /^(?:binaries|checkpoint)\.prisma\.(?:sh|io)$|^registry\./;
const STORE_SOCKET = `^(?!.*/${SCRATCH_PREFIX}).*(?:\\.s\\.PGSQL\\.\\d+|(?:mysql|mariadb|redis|mongo)[^/]*\\.sock)$`;
const MAIL_PORTS = [25, 587, 1025, 2525];
const CLIENT_PROGRAM =
  /(?:^|[\s/;&|(])(curl|wget|nc|ssh|scp|rsync|psql|mysql|mariadb|mongosh|redis-cli|sendmail|aws|gcloud|docker|kubectl|php|ruby)(?:\s|$)/;

/**
 * The ports of one side. Pages and watched processes use public numbers, which are the same on both sides; each
 * leads to a real port that is this side's alone.
 */
export class PortMap {
  readonly #assigned = new Map<number, string>();
  #rules: NetworkRules = {
    given: [],
    foreign: [],
    barred: [],
    isSealed: false,
    toolHost: TOOL_HOST.source,
    storeSocket: STORE_SOCKET,
  };
  /** Set where the machine's other servers are out of bounds: the ports that are not. */
  #allowed?: number[];

  constructor(private readonly folder: string) {}

  /** The environment in which Node and Python processes follow the map. */
  watching(env: Environment): Environment {
    return {
      ...env,
      NODE_OPTIONS: withPreload(env.NODE_OPTIONS, 'network'),
      PYTHONPATH: [packagePath('shims/python'), env.PYTHONPATH].filter(Boolean).join(path.delimiter),
      [NETWORK_VARIABLE]: this.folder,
      [MAIL_PORT_VARIABLE]: String(this.#rules.mail?.port ?? ''),
      PHP_INI_SCAN_DIR: withPhpSettings(env.PHP_INI_SCAN_DIR, packagePath('shims/php/mail')),
      LOOKSEE_PHP_SENDMAIL: packagePath('shims/php/mail/sendmail.php'),
    };
  }

  /** Leads a public port to a real one that Looksee has reserved. */
  async assign(publicPort: number, real: number, host?: string): Promise<void> {
    this.#assigned.set(publicPort, host ? `${host}:${real}` : String(real));
    await this.#setRules({ given: [...this.#rules.given, real] });
    await this.lead(publicPort, this.#assigned.get(publicPort) as string);
  }

  /** Lets the side's processes connect to a port at which Looksee itself serves them. */
  async admit(port: number): Promise<void> {
    const others = (ports: number[]) => ports.filter((one) => one !== port);
    await this.#setRules({ given: [...others(this.#rules.given), port] });
    await this.#setForeign(others(this.#rules.foreign));
  }

  async catchMail(port: number): Promise<void> {
    await this.admit(port);
    await this.#setRules({ mail: { port, usualPorts: MAIL_PORTS } });
  }

  /** Leads a public port to where its server turned out to listen. */
  async lead(publicPort: number, target: number | string): Promise<void> {
    const file = path.join(this.folder, String(publicPort));
    await fs.symlink(String(target), `${file}.new`);
    await fs.rename(`${file}.new`, file);
  }

  /** Notes which ports of this machine are somebody else's. `pids` are the side's own processes. */
  async survey(pids: number[] = []): Promise<void> {
    const others = new Set((await listListeners(pids)).flatMap(({ port, isOurs }) => (isOurs ? [] : port)));
    await this.#setForeign([...others].filter((port) => !this.#rules.given.includes(port)));
  }

  #setForeign(foreign: number[]): Promise<void> {
    return this.#setRules({ foreign, barred: foreign.filter((port) => this.#allowed?.includes(port) === false) });
  }

  /** Puts those ports out of bounds from now on, but for the `allowed` ones. */
  barOthers(allowed: number[]): Promise<void> {
    this.#allowed = allowed;
    return this.#setForeign(this.#rules.foreign);
  }

  /** Forgets the listeners and connections so far. */
  async forget(): Promise<void> {
    const stale = (await fs.readdir(this.folder)).filter((name) => name !== RULES_FILE);
    await Promise.all(stale.map((name) => fs.rm(path.join(this.folder, name), { force: true })));
    for (const [publicPort, target] of this.#assigned) await this.lead(publicPort, target);
  }

  /** Refuses every connection that leaves the side, until the result is disposed of. A seed may start its own clients. */
  async seal(pids: number[], { barsClients = false } = {}): Promise<AsyncDisposable> {
    await this.survey(pids);
    await this.#setRules({ isSealed: true, barredProgram: barsClients ? CLIENT_PROGRAM.source : undefined });
    return { [Symbol.asyncDispose]: () => this.#setRules({ isSealed: false, barredProgram: undefined }) };
  }

  get rules(): NetworkRules {
    return this.#rules;
  }

  async #setRules(changed: Partial<NetworkRules>): Promise<void> {
    this.#rules = { ...this.#rules, ...changed };
    await writeWhole(path.join(this.folder, RULES_FILE), JSON.stringify(this.#rules));
  }

  #read(name: string): Promise<string | undefined> {
    return unlessMissing(fs.readlink(path.join(this.folder, name)));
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
    const ports = (await fs.readdir(this.folder)).filter((name) => /^\d+$/.test(name)).map(Number);
    return Promise.all(ports.map(async (port): Promise<[number, number]> => [port, (await this.realOf(port)) ?? port]));
  }

  async #addresses(file: string): Promise<string[]> {
    return [...new Set((await readText(path.join(this.folder, file)))?.split('\n').filter(Boolean))];
  }

  /** What the side's processes have connected to, or tried to, that may not be its own. */
  called(): Promise<string[]> {
    return this.#addresses(CALLED_FILE);
  }

  /** What they were kept from while it was sealed. */
  refused(): Promise<string[]> {
    return this.#addresses(REFUSED_FILE);
  }
}
