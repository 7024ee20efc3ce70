import { setTimeout as sleep } from 'node:timers/promises';
import { isAlive } from '../../host/processes.ts';
import { Teardown } from '../../host/teardown.ts';
import type { PortMap } from '../network/port-map.ts';
import { FIRST_RANDOM_PORT } from '../network/protocol.ts';
import type { ServerAnswer } from './ask-server.ts';
import { type CommandRunner, StartError, type StartedCommand } from './commands.ts';
import type { ServiceEndpoint } from './endpoints.ts';
import { hasCrashedUnderWatcher, type ReadyServer, waitUntilReady } from './readiness.ts';
import type { SideEnvironment } from './side-environment.ts';

export const READY_MS = 60_000;
/** A worker that cannot start mostly says so within this. */
const WORKER_MS = 300;
/** How far from the app's usual public port its page is shown, when something else of the app has that one. */
const SPARE_OFFSET = 500;
const PORT_TAKEN = /EADDRINUSE|[Aa]ddress (?:already )?in use/;

interface ServerProcess {
  endpoint: ServiceEndpoint;
  started: StartedCommand;
  ready?: ReadyServer;
  isRunning(): boolean;
}

/** For a command that left its server in the background, it is those processes that count. */
async function livenessOf(started: StartedCommand, mayFinish = false): Promise<() => boolean> {
  const { process } = started;
  const members = await process.members();
  const lives = () =>
    !process.exit || (process.exit.code === 0 && (mayFinish || members.some(({ pid }) => isAlive(pid))));
  return () => lives() && !hasCrashedUnderWatcher(started);
}

/** The lasting processes of one side. They can be stopped and started again, and keep their addresses. */
export class ServerProcesses implements AsyncDisposable {
  /** Whether one of them holds a port that the other side will want too. */
  holdsFixedPort = false;
  #running = new Teardown();
  #servers: ServerProcess[] = [];
  /** The public ports at which servers were found that did not take the one they were given. */
  readonly #found = new Map<ServiceEndpoint, { port: number; fixed?: number }>();

  constructor(
    readonly commands: CommandRunner,
    readonly environment: SideEnvironment,
    readonly ports: PortMap,
  ) {}

  get started(): StartedCommand[] {
    return this.#servers.map(({ started }) => started);
  }

  isRunning(): boolean {
    return this.#servers.length > 0 && this.#servers.every((server) => server.isRunning());
  }

  /** Whether the port map sees what each of them connects to, or the rest are known to `stayInside`. */
  async areWatched(stayInside = false): Promise<boolean> {
    // Tools such as bundlers listen at random ports, to talk among themselves.
    const counts = (port: number) => port < FIRST_RANDOM_PORT || this.ports.rules.given.includes(port);
    const doubtful = this.#servers.filter(({ endpoint }) => !stayInside || endpoint.isWatched);
    const each = doubtful.flatMap(({ endpoint, ready }): unknown[] =>
      ready
        ? [ready.real, ...ready.listening.filter(counts)].map((port) => this.ports.askedFor(port))
        : [endpoint.isWatched],
    );
    return (await Promise.all(each)).every(Boolean);
  }

  async #isFixed(real: number): Promise<boolean> {
    return real < FIRST_RANDOM_PORT && !this.ports.rules.given.includes(real) && !(await this.ports.askedFor(real));
  }

  async #publicOf(endpoint: ServiceEndpoint, real: number): Promise<number> {
    if (real === endpoint.real) return endpoint.publicPort;
    const asked = await this.ports.askedFor(real);
    if (asked && asked !== real) return asked;
    if (await this.#isFixed(real)) return real;
    return endpoint.publicPort + ((await this.ports.askedFor(endpoint.real)) ? SPARE_OFFSET : 0);
  }

  #waitFor(endpoint: ServiceEndpoint, started: StartedCommand): Promise<ReadyServer> {
    const { name, readyWhen } = endpoint;
    const found = this.#found.get(endpoint);
    const wanted = {
      expected: async () => (found && ((await this.ports.realOf(found.port)) ?? found.fixed)) || endpoint.real,
      publicOf: (real: number) => this.#publicOf(endpoint, real),
      urlPath: readyWhen?.urlPath ?? (name === undefined || readyWhen ? (endpoint.home ?? '/') : undefined),
      wantsPage: name === undefined && (!readyWhen?.urlPath || readyWhen.urlPath === '/'),
      timeoutMs: readyWhen?.timeoutMs ?? READY_MS,
    };
    return waitUntilReady(started, wanted, this.commands.context.signal);
  }

  /** Resolves to undefined where a script has handed a public port to a program that does not follow the map. */
  async #attempt(endpoint: ServiceEndpoint): Promise<ServerProcess | undefined> {
    const { publicPort, isWatched, worker } = endpoint;
    await using attempt = new Teardown();
    const started = await this.commands.start(this.environment.command('serve', endpoint.cmd, endpoint), attempt);
    const wasGivenPublic = isWatched && !endpoint.choosesPort && publicPort !== endpoint.real;
    let ready: ReadyServer | undefined;
    try {
      if (!worker) ready = await this.#waitFor(endpoint, started);
    } catch (error) {
      if (error instanceof StartError && wasGivenPublic && PORT_TAKEN.test(started.output.text())) return undefined;
      throw error;
    }
    if (wasGivenPublic && ready?.listening.includes(publicPort)) return undefined;
    this.#running.use(attempt.move());
    return { endpoint, started, ready, isRunning: await livenessOf(started, worker) };
  }

  /** Starts one process, and resolves to its first answer if it was asked for one. */
  async start(endpoint: ServiceEndpoint): Promise<(ServerAnswer & { real: number }) | undefined> {
    const server = await this.#attempt(endpoint);
    if (!server) return this.start(Object.assign(endpoint, { isWatched: false }));
    this.#servers.push(server);
    if (!server.ready) return undefined;
    const { real, listening, answer } = server.ready;
    const port = await this.#publicOf(endpoint, real);
    const isRandom = port === endpoint.publicPort || port === endpoint.publicPort + SPARE_OFFSET;
    if (!isRandom) this.#found.set(endpoint, { port, fixed: port === real ? real : undefined });
    await this.ports.lead(port, real);
    if (!listening.includes(endpoint.real)) await this.ports.lead(endpoint.publicPort, real);
    for (const one of listening) this.holdsFixedPort ||= await this.#isFixed(one);
    return answer && { ...answer, real };
  }

  /** Holds real ports that the other side will want too, until the servers stop. */
  holdWhileRunning(ports: AsyncDisposable): void {
    this.holdsFixedPort = true;
    this.#running.use(ports);
  }

  /** Throws the failure of a process that has ended while the later ones started. */
  async throwIfOneEnded(): Promise<void> {
    if (this.#servers.some(({ endpoint }) => endpoint.worker)) await sleep(WORKER_MS);
    const { started } = this.#servers.find((server) => !server.isRunning()) ?? {};
    if (started?.process.exit) await started.process.exited;
    if (started) throw started.failed();
  }

  async stop(): Promise<void> {
    await using _running = this.#running.move();
    this.#servers = [];
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.stop();
  }
}
