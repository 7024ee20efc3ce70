import { once } from 'node:events';
import fs from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Context } from '../../core/context.ts';
import type { Database } from '../../core/runbook.ts';
import { swallow } from '../../host/debug-log.ts';
import { unlessMissing } from '../../host/files.ts';
import { hashJson } from '../../host/hash.ts';
import { connectLoopback, reservePort } from '../../host/ports.ts';
import { runProgram } from '../../host/programs.ts';
import { makeScratch, sweepScratch } from '../../host/scratch.ts';
import { Teardown } from '../../host/teardown.ts';
import type { CommandRunner, StartCommand, StartedCommand } from '../start/commands.ts';
import { inheritedEnvironment } from '../start/environment.ts';
import { fillFromCopy } from './empty-copies.ts';
import { type DatabaseInstance, type DatabaseServerKind, dataOf, type ProgramCall, quote } from './kinds.ts';
import { findContainerEngine, findDatabaseProgram, notInstalled } from './program.ts';

/** Any user can pass through it, and its path is short enough for a socket. */
const PARENT = '/tmp';
const NOBODY = 65_534;
const READY_MS = { program: 60_000, container: 600_000 };
const POLL_MS = 20;
const HANG_UP_MS = 300;

/** A container's port is open before its server is, and hangs up until then. */
async function staysOpen(port: number): Promise<boolean> {
  const socket = await connectLoopback(port);
  if (!socket) return false;
  const hasEnded = once(socket.resume(), 'end').then(Boolean, Boolean);
  const isOpen = !(await Promise.race([hasEnded, sleep(HANG_UP_MS, false)]));
  socket.destroy();
  return isOpen;
}

/** One side's PostgreSQL, MySQL, MongoDB or Redis: the installed program on a private folder, or else a container. */
export class DatabaseServer implements AsyncDisposable {
  #running = new Teardown();
  #isUp = false;

  private constructor(
    readonly kind: DatabaseServerKind,
    readonly instance: DatabaseInstance,
    readonly program: string,
    readonly isContainer: boolean,
  ) {}

  /** Finds the program and a place for it, and starts nothing yet. */
  static async plan(
    { env }: Context,
    kind: DatabaseServerKind,
    wanted: Database,
    held: Teardown,
  ): Promise<DatabaseServer> {
    const installed = await findDatabaseProgram(kind.programs, kind.folders, env);
    const program = installed ? await fs.realpath(installed) : await findContainerEngine(env);
    if (!program) throw notInstalled(kind);
    await sweepScratch(PARENT);
    const { folder } = held.use(await makeScratch(PARENT));
    const { port } = held.use(await reservePort());
    const { database = 'app', user = 'app', password = 'app' } = wanted;
    // Redis tells its tools apart by the name that it is called by.
    const called = installed && path.basename(installed) === 'redis-server' ? installed : program;
    return held.use(new DatabaseServer(kind, { folder, port, database, user, password }, called, !installed));
  }

  /** The folder that holds all its data while it is stopped; a container has none. */
  get dataFolder(): string | undefined {
    return this.isContainer ? undefined : dataOf(this.instance);
  }

  get #containerName(): string {
    return path.basename(this.instance.folder);
  }

  get #owner(): number | undefined {
    return this.kind.dropsRoot && !this.isContainer && process.getuid?.() === 0 ? NOBODY : undefined;
  }

  #command({ context }: CommandRunner, text: string, shown: string): StartCommand {
    const inherited = inheritedEnvironment(context.env);
    // The user's own PG* and MYSQL_* variables describe another server.
    const env = this.isContainer ? inherited : { PATH: inherited.PATH, LD_LIBRARY_PATH: inherited.LD_LIBRARY_PATH };
    const { folder: cwd } = this.instance;
    return { stage: 'database', text, shown, cwd, env: { ...env, LC_ALL: 'C' }, owner: this.#owner };
  }

  async create(commands: CommandRunner): Promise<void> {
    const { kind, instance, program, dataFolder } = this;
    if (!dataFolder) return;
    const [owner, text] = [this.#owner, kind.create?.(instance, program)];
    await fs.mkdir(dataFolder, { mode: 0o700 });
    if (owner) for (const folder of [instance.folder, dataFolder]) await fs.chown(folder, owner, owner);
    if (!text) return;
    const make = async () => void (await commands.run(this.#command(commands, text, `create ${kind.title}`)));
    const key = hashJson(text.replaceAll(instance.folder, ''), owner, (await fs.stat(program)).mtimeMs);
    // What lies beside the data names this side's own socket.
    await fillFromCopy(commands.context.env, key, dataFolder, make);
  }

  #serving(): ProgramCall {
    const { kind, instance, program } = this;
    if (!this.isContainer) return kind.serve(instance, program);
    const { image, env, args = [] } = kind.container(instance);
    const variables = Object.entries(env).flatMap(([name, value]) => ['--env', `${name}=${value}`]);
    const published = `127.0.0.1:${instance.port}:${kind.usualPort}`;
    const options = ['--rm', '--name', this.#containerName, '--publish', published, ...variables];
    return [program, 'run', ...options, `docker.io/library/${image}`, ...args];
  }

  async start(commands: CommandRunner): Promise<void> {
    if (this.#isUp) return;
    const command = this.#command(commands, `exec ${quote(this.#serving())}`, `start ${this.kind.title}`);
    // Ending the client does not end a container that is slow to stop.
    const removal = ['rm', '--force', this.#containerName];
    const remove = async () => void (await runProgram(this.program, removal, { env: command.env }).catch(swallow));
    if (this.isContainer) this.#running.use({ [Symbol.asyncDispose]: remove });
    await this.#waitFor(await commands.start(command, this.#running), commands.context.signal);
    this.#isUp = true;
  }

  async #waitFor(server: StartedCommand, signal: AbortSignal): Promise<void> {
    const limitMs = this.isContainer ? READY_MS.container : READY_MS.program;
    for (const end = Date.now() + limitMs; Date.now() < end; await sleep(POLL_MS, undefined, { signal })) {
      if (server.process.exit) throw await server.process.exited.then(() => server.failed(undefined, 'env'));
      if (this.kind.ready.test(server.output.text()) && (!this.isContainer || (await staysOpen(this.instance.port))))
        return;
    }
    throw server.failed(`It was not ready within ${limitMs / 1000} s.`, 'env');
  }

  /** Runs an SQL file, as the images do with their `initdb.d` folder. `shown` is its path in the run-book. */
  async load(commands: CommandRunner, file: string, shown: string): Promise<void> {
    const { kind, instance, program, isContainer } = this;
    const { programs = [], args } = kind.client ?? {};
    const near = [path.dirname(program), path.join(path.dirname(program), '../bin')];
    const client = isContainer
      ? programs[0]
      : await findDatabaseProgram(programs, [], { PATH: near.join(path.delimiter) });
    if (!client || !args) throw notInstalled(kind);
    const call: ProgramCall = isContainer
      ? [program, 'exec', '-i', this.#containerName, client, ...args({ ...instance, port: kind.usualPort })]
      : [client, ...args(instance)];
    // Read byte for byte, since a dump may hold binary data. A missing file is left for the shell to tell of.
    const sql = (await unlessMissing(fs.readFile(file, 'latin1')))?.replace(/^\xef\xbb\xbf/, '');
    const input = sql === undefined ? file : path.join(instance.folder, 'load.sql');
    if (sql !== undefined) await fs.writeFile(input, kind.adapt?.(sql) ?? sql, 'latin1');
    const command = this.#command(commands, `${quote(call)} < ${quote([input])}`, `load ${shown}`);
    await commands.run({ ...command, stage: 'migrate', owner: undefined });
  }

  async stop(): Promise<void> {
    await using _running = this.#running.move();
    this.#isUp = false;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.stop();
  }
}
