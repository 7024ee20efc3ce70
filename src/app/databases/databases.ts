import fs from 'node:fs/promises';
import path from 'node:path';
import type { Context } from '../../core/context.ts';
import type { Database } from '../../core/runbook.ts';
import { makeWorkFolder } from '../../host/cache-folder.ts';
import { swallow } from '../../host/debug-log.ts';
import { withPhpSettings } from '../../host/php-settings.ts';
import { openTcpProxy } from '../../host/tcp-proxy.ts';
import { Teardown } from '../../host/teardown.ts';
import type { PortMap } from '../network/port-map.ts';
import type { CommandRunner } from '../start/commands.ts';
import { type EnvVariables, variableOf } from '../start/environment.ts';
import { DatabaseServer } from './database-server.ts';
import { SERVER_KINDS } from './kinds.ts';

function variablesOf(name: string, values: EnvVariables): EnvVariables {
  return Object.fromEntries(Object.entries(values).map(([thing, value]) => [variableOf(name, thing), value]));
}

/** PHP takes `localhost` to mean a socket, whose path it reads from its settings alone. */
async function phpDefaults({ kind, instance }: DatabaseServer, scanned?: string): Promise<EnvVariables> {
  const socket = kind.socket?.(instance);
  const lines = [
    `mysqli.default_socket=${socket}`,
    `pdo_mysql.default_socket=${socket}`,
    `mysqli.default_port=${instance.port}`,
  ];
  await fs.writeFile(path.join(instance.folder, 'mysql.ini'), lines.join('\n'));
  return { PHP_INI_SCAN_DIR: withPhpSettings(scanned, instance.folder) };
}

/** The databases that Looksee runs for one side. */
export class Databases {
  /** What points the app at them. */
  readonly variables: EnvVariables = {};
  readonly #servers: { server: DatabaseServer; load: string[] }[] = [];
  readonly #sqliteFolders: string[] = [];

  static async plan(context: Context, wanted: Database[], ports: PortMap, held: Teardown): Promise<Databases> {
    const databases = new Databases();
    for (const one of wanted) Object.assign(databases.variables, await databases.#add(context, one, ports, held));
    return databases;
  }

  async #add(context: Context, wanted: Database, ports: PortMap, held: Teardown): Promise<EnvVariables> {
    const { name = wanted.kind, load = [] } = wanted;
    if (wanted.kind === 'sqlite') {
      const { folder } = held.use(await makeWorkFolder(context.env));
      this.#sqliteFolders.push(folder);
      const file = path.join(folder, `${wanted.database ?? 'app'}.sqlite`);
      // Laravel and others refuse to make the file themselves.
      await fs.writeFile(file, '');
      return variablesOf(name, { PATH: file, URL: `file:${file}` });
    }
    const kind = SERVER_KINDS[wanted.kind];
    const isFirstOfKind = !this.#servers.some(({ server }) => server.kind === kind);
    const server = await DatabaseServer.plan(context, kind, wanted, held);
    this.#servers.push({ server, load });
    const { instance } = server;
    const { port, user: USER, password: PASSWORD, database: DATABASE } = instance;
    const [URL, SOCKET] = [kind.url(instance), kind.socket?.(instance) ?? ''];
    const own = variablesOf(name, { URL, HOST: '127.0.0.1', PORT: String(port), USER, PASSWORD, DATABASE, SOCKET });
    await ports.assign(isFirstOfKind ? kind.usualPort : port, port, '127.0.0.1');
    if (!isFirstOfKind) return own;
    const forPhp = wanted.kind === 'mysql' && (await phpDefaults(server, context.env.PHP_INI_SCAN_DIR));
    return { ...kind.defaults?.(instance), ...forPhp, ...own };
  }

  /** The address of this side's own database, to stand in for another of the same kind. */
  standInFor(address: string): string | undefined {
    const { kind, instance } = this.#servers.find(({ server }) => server.kind.scheme.test(address))?.server ?? {};
    if (!kind || !instance) return undefined;
    // A driver may be named in the scheme, as in `postgresql+asyncpg:`.
    const scheme = /^(?!mongodb|rediss)[\w+]+:/.exec(address)?.[0];
    return (
      kind.url(instance).replace(/^\w+:/, (plain) => scheme ?? plain) +
      (/[?&](schema=\w+)/.exec(address)?.[0].replace('&', '?') ?? '')
    );
  }

  /** Their addresses at the usual ports, as code with no settings has them. */
  get usualAddresses(): string[] {
    return this.#servers.map(({ server: { kind, instance } }) => kind.url({ ...instance, port: kind.usualPort }));
  }

  /** Leads the real usual ports to them, for programs that do not follow the port map. One that is taken is left. */
  async openUsualPorts(): Promise<Teardown> {
    const opened = new Teardown();
    for (const { server } of this.#servers) {
      const proxy = await openTcpProxy(() => {}, server.kind.usualPort).catch(swallow);
      if (proxy) opened.use(proxy).leadTo(server.instance.port);
    }
    return opened;
  }

  /** Makes and starts them, empty but for their SQL files. */
  async create(commands: CommandRunner): Promise<void> {
    for (const { server, load } of this.#servers) {
      await server.create(commands);
      await server.start(commands);
      for (const file of load) await server.load(commands, path.resolve(commands.place.folder, file), file);
      // A dump's FLUSH PRIVILEGES makes MariaDB ask for passwords, until its next start.
      if (load.length > 0 && !server.isContainer) await server.stop().then(() => server.start(commands));
    }
  }

  async start(commands: CommandRunner): Promise<void> {
    for (const { server } of this.#servers) await server.start(commands);
  }

  async stop(): Promise<void> {
    await Promise.all(this.#servers.map(({ server }) => server.stop()));
  }

  /** All that was made for them, sockets included. */
  get ownFolders(): string[] {
    return [...this.#servers.map(({ server }) => server.instance.folder), ...this.#sqliteFolders];
  }

  /** The folders that hold all their data while they are stopped; undefined if a container holds some. */
  get folders(): string[] | undefined {
    const folders = this.#servers.flatMap(({ server }) => server.dataFolder ?? []);
    return folders.length === this.#servers.length ? [...folders, ...this.#sqliteFolders] : undefined;
  }
}
