import type { DataOwnership, ServedApp, ServerControl, StartFailure } from '../../core/change.ts';
import type { CoverageSink } from '../../core/coverage.ts';
import { openBrowserProxy } from '../network/browser-proxy.ts';
import { Connections } from '../network/connections.ts';
import type { ServerAnswer } from './ask-server.ts';
import { StartError } from './commands.ts';
import { LateAnswers } from './late-answers.ts';
import type { PlannedSide } from './plan-side.ts';
import type { PreparedSide } from './prepare-side.ts';
import { READY_MS, ServerProcesses } from './servers.ts';

type FirstPage = ServerAnswer & { real: number };

/** A prepared side with its servers, which the run may pause, restore and resume. */
export class RunningSide implements AsyncDisposable {
  readonly #side: PlannedSide;
  readonly #prepared: PreparedSide;
  readonly #servers: ServerProcesses;
  readonly #late: LateAnswers;
  readonly #connections: Connections;
  readonly #publicPorts: Record<string, number> = {};
  #isWatched = false;

  constructor(side: PlannedSide, prepared: PreparedSide) {
    const { commands, environment } = side;
    this.#side = side;
    this.#prepared = prepared;
    this.#servers = new ServerProcesses(commands, environment, environment.parts.ports);
    this.#connections = new Connections(environment.parts.ports, () => commands.pids());
    this.#late = new LateAnswers(environment.parts.ports, commands.context.signal);
  }

  async #startServices(): Promise<void> {
    const { commands, environment, say } = this.#side;
    const { databases, endpoints, ports } = environment.parts;
    await databases.start(commands);
    await ports.forget();
    await ports.survey(await commands.pids());
    if (this.#prepared.needsUsualPorts) this.#servers.holdWhileRunning(await databases.openUsualPorts());
    for (const service of endpoints.slice(0, -1)) {
      say(`starting ${service.name}`);
      await this.#servers.start(service);
    }
    await this.#prepared.lateSeed?.();
    say('starting the app');
  }

  async #start(): Promise<FirstPage> {
    const { environment } = this.#side;
    await this.#startServices();
    const page = await this.#servers.start(environment.app).catch(async (error) => {
      // The app may only have missed a service that had crashed.
      if (error instanceof StartError) await this.#servers.throwIfOneEnded();
      throw error;
    });
    await this.#servers.throwIfOneEnded();
    await this.#late.afterStart(this.#servers.started);
    await this.#connections.noteStart();
    this.#isWatched = await this.#servers.areWatched(this.#prepared.staysInside);
    for (const [port, real] of await environment.parts.ports.entries()) this.#publicPorts[real] ??= port;
    return page as FirstPage;
  }

  async #data(): Promise<DataOwnership> {
    if (this.#servers.started.length > 0) await this.#connections.note(this.#prepared.staysInside);
    const { reached, unanswered, wasKeptIn } = this.#connections;
    const outside = [...new Set([...this.#prepared.outside, ...reached])];
    const isOwn = !this.#side.options.inPlace && this.#isWatched && outside.length === 0 && !wasKeptIn;
    return { isOwn, outside, unanswered: [...unanswered] };
  }

  async #pause(): Promise<void> {
    await this.#data();
    await this.#servers.stop();
  }

  async #resume(): Promise<StartFailure | undefined> {
    try {
      return void (await this.#start());
    } catch (error) {
      if (error instanceof StartError) return this.#side.explain(error.failure);
      throw error;
    }
  }

  async #restore(): Promise<boolean> {
    const { seeded } = this.#prepared;
    if (!seeded) return false;
    await this.#pause();
    await this.#side.environment.parts.databases.stop();
    return seeded.restore();
  }

  /** An app that is told its real port, and shows it, looks the same on both sides only at the same real port. */
  #addressOf({ url, real, body, headers }: FirstPage): { url: URL; sharedPort?: number } {
    const { environment, options } = this.#side;
    const { app } = environment;
    const showsRealPort = new RegExp(`\\b${real}\\b`).test(`${headers.location} ${body}`) || app.publicPort === real;
    const isShared = showsRealPort || options.sharedPort !== undefined || this.#servers.holdsFixedPort;
    const address = new URL(url);
    if (isShared && !app.isWatched && real === app.real) address.port = String(real);
    return { url: address, sharedPort: isShared ? app.real : undefined };
  }

  async serve(): Promise<Omit<ServedApp, typeof Symbol.asyncDispose>> {
    const { commands, environment, place, held, mailbox } = this.#side;
    const { runbook, ports, coverage, lineCoverage, dice } = environment.parts;
    const common = {
      folder: place.folder,
      lacks: this.#prepared.lacks,
      async tellCoverage(coverageSink: CoverageSink, pages: string[]) {
        await coverage?.tell(coverageSink, pages);
        await lineCoverage?.tell(coverageSink);
      },
      readMail: mailbox.read,
      log: (since?: number) => commands.serverLog.text(since),
    };
    if (runbook.modality === 'native') {
      await this.#startServices();
      const { startNative } = await import('../native/start.ts');
      const { cmd, readyWhen } = runbook.serve;
      return {
        ...common,
        ...(await startNative(commands, environment.command('serve', cmd), readyWhen?.timeoutMs ?? READY_MS)),
      };
    }
    await this.#connections.noteBuild();
    // What a migration or a seed has run was not seen.
    await lineCoverage?.take();
    const page = await this.#start();
    const { url, sharedPort } = this.#addressOf(page);
    const route = { proxy: held.use(await openBrowserProxy(ports)).proxy, publicPorts: this.#publicPorts };
    const servers: ServerControl = {
      sharedPort,
      dice,
      ports: () => ports.entries(),
      data: () => this.#data(),
      seal: async () => ports.seal(await commands.pids(), { barsClients: true }),
      awaitAnswers: (requests) => this.#late.wait(requests),
      runSuite: async (order) => (await import('../suite/playwright-suite.ts')).runSuite(this.#side, url.origin, order),
      pause: () => this.#pause(),
      resume: () => this.#resume(),
      restore: () => this.#restore(),
    };
    const isFirstPage = (runbook.serve.readyWhen?.urlPath ?? '/') === '/' && url.pathname !== '/';
    return {
      ...common,
      url: url.origin,
      home: runbook.serve.home ?? (isFirstPage ? url.pathname + url.search : undefined),
      route,
      isRunning: () => this.#servers.isRunning(),
      servers,
    };
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#servers.stop();
  }
}
