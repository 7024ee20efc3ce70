import { setTimeout as sleep } from 'node:timers/promises';
import { openLoopback } from '../../host/ports.ts';
import { ServerActivity } from './activity.ts';
import { askAnyhow, isPage, isSplash, NOT_YET, type ServerAnswer } from './ask-server.ts';
import { describeExit, type StartedCommand } from './commands.ts';

export interface ReadinessOptions {
  /** The real port at which it should listen. One that listens elsewhere is found once it has settled. */
  expected(): Promise<number>;
  /** The port by which to call a real one. */
  publicOf(real: number): Promise<number>;
  /** Without one, an open port is enough. */
  urlPath?: string;
  /** Whether to look for a better answer than an API's or a 404. */
  wantsPage: boolean;
  timeoutMs: number;
}

export interface ReadyServer {
  real: number;
  /** All the real ports of its processes. */
  listening: number[];
  answer?: ServerAnswer;
}

const POLL_MS = 20;
const SURVEY_MS = 250;
/** How long a server must have been quiet before a listener other than the expected one is taken for it. */
const QUIET_MS = { page: 1000, other: 4000, splash: 20_000 };
/** A server that is never quiet is not waited for longer than this, once it answers. */
const RESTLESS_MS = { page: 15_000, other: 30_000 };
const INSPECTOR_PORT = 9229;
/** A watcher outlives the server that it runs, and says this. */
const WATCHED_CRASH = /^Failed running '|\] app crashed - waiting/gm;
const RESTARTED = /^Restarting '|\] restarting due to/m;
const UNCAUGHT = /Node\.js v\d+\.\d+\.\d+$|^Traceback \(most recent call last\)/m;

/** Go's server outlives a handler's panic, and hangs up on the request. */
const keepsPanicking = ({ output }: StartedCommand) => output.text().split('http: panic serving').length > 3;

export function hasCrashedUnderWatcher({ output }: StartedCommand): boolean {
  const [since, ...earlier] = output.text().split(WATCHED_CRASH).reverse();
  return earlier.length > 0 && !RESTARTED.test(since ?? '');
}

async function throwIfEnded(server: StartedCommand): Promise<void> {
  const { exit } = server.process;
  // A command that succeeds may have left its server in the background.
  if (!exit || (exit.code === 0 && (await server.process.members()).length > 0)) return;
  await server.process.exited;
  throw server.failed(exit.code === 0 ? `It ${describeExit(exit)} without serving anything.` : undefined);
}

/** The path under which a server says that it serves, as in `Open http://localhost:3000/shop/`. */
function printedPath({ output }: StartedCommand, ports: number[]): string | undefined {
  const printed = output.text().matchAll(/https?:\/\/(?:localhost|[\d.]+|\[[:\d]+\]):(\d+)(\/[\w~-][^\s'"<>),]*)/g);
  return [...printed].find(([, port]) => ports.includes(Number(port)))?.[2]?.replace(/\.$/, '');
}

const isPassing = (answer: ServerAnswer) => NOT_YET.has(answer.status) || isSplash(answer);

/** The front end's listener is the one with the richest page. */
function rank({ answer }: ReadyServer): number[] {
  if (!answer) return [0];
  return [isPage(answer), answer.status < 400, /<script/i.test(answer.body), answer.body.length].map(Number);
}

function best(found: ReadyServer[]): ReadyServer | undefined {
  const compare = (one: ReadyServer, other: ReadyServer) => rank(other).map((part, at) => part - (rank(one)[at] ?? 0));
  return found.toSorted((one, other) => compare(one, other).find(Boolean) ?? 0)[0];
}

/** Waits for one server. A listener that has given its lasting answer is not asked again. */
class ReadinessWait {
  readonly #activity: ServerActivity;
  readonly #answers = new Map<number, ServerAnswer>();
  #answeredAt = Infinity;
  /** The best so far, to be taken if time runs out. */
  fallback?: ReadyServer;
  unmet = 'Nothing listened';

  constructor(
    readonly server: StartedCommand,
    readonly wanted: ReadinessOptions,
    readonly signal: AbortSignal,
  ) {
    this.#activity = new ServerActivity([server]);
  }

  async #ask(real: number, urlPath: string, signal: AbortSignal): Promise<ServerAnswer | undefined> {
    const { publicOf, wantsPage } = this.wanted;
    const port = await publicOf(real);
    let answer: ServerAnswer | Error | undefined = this.#answers.get(real);
    if (!answer || isPassing(answer)) answer = await askAnyhow(real, port, urlPath, signal);
    if (answer instanceof Error) {
      this.unmet = `It gave no HTTP answer to ${urlPath}${answer.name === 'AbortError' ? '' : ` (${answer.message})`}`;
      return undefined;
    }
    const base = wantsPage && answer.status === 404 && printedPath(this.server, [port, real]);
    const below = base && base !== answer.url.pathname ? await askAnyhow(real, port, base, signal) : undefined;
    if (below && !(below instanceof Error) && isPage(below)) answer = below;
    this.#answers.set(real, answer);
    return answer;
  }

  /** A 503 or a splash page counts once the server has stopped working on what should replace it. */
  #lasts({ answer }: ReadyServer): boolean {
    if (!answer || !isPassing(answer)) return true;
    return this.#activity.isIdle(isSplash(answer) ? QUIET_MS.splash : QUIET_MS.other);
  }

  async #ownPorts(expected: number, isOpen: boolean): Promise<number[]> {
    const listeners = await this.#activity.survey();
    const ours = [...new Set(listeners.filter(({ isOurs }) => isOurs).map(({ port }) => port))];
    // Asked twice, because a server may open and close the port once to see that it is free.
    const holders = isOpen && !ours.includes(expected) ? await this.#activity.survey() : [];
    const held = holders.filter(({ port }) => port === expected);
    if (held.length > 0 && !held.some(({ isOurs }) => isOurs)) {
      throw this.server.failed(`Port ${expected} is held by a process that this command did not start.`, 'env');
    }
    return ours.filter((port) => port !== INSPECTOR_PORT);
  }

  async look(expected: number, isOpen: boolean): Promise<ReadyServer | undefined> {
    const { server, signal } = this;
    const { urlPath, wantsPage } = this.wanted;
    const activity = this.#activity;
    const listening = await this.#ownPorts(expected, isOpen);
    const reach = async (real: number, limited: AbortSignal): Promise<ReadyServer[]> => {
      if (urlPath === undefined) return [{ real, listening }];
      const answer = await this.#ask(real, urlPath, limited);
      return answer ? [{ real, listening, answer }] : [];
    };

    const [direct] = listening.includes(expected) ? await reach(expected, signal) : [];
    this.fallback = direct;
    if (direct && !this.#lasts(direct)) return undefined;
    if (direct && (!wantsPage || !direct.answer || isPage(direct.answer))) return direct;
    if (!direct && (hasCrashedUnderWatcher(server) || keepsPanicking(server))) throw server.failed();
    if (!activity.isQuiet(QUIET_MS.page) && Date.now() - this.#answeredAt < RESTLESS_MS.page) {
      if (listening.length > 0) this.#answeredAt = Math.min(this.#answeredAt, Date.now());
      return undefined;
    }
    if (listening.length === 0 && UNCAUGHT.test(server.output.text())) throw server.failed();

    // A listener that is no web server may never answer.
    const briefly = AbortSignal.any([signal, AbortSignal.timeout(QUIET_MS.other)]);
    const others = await Promise.all(listening.filter((port) => port !== expected).map((port) => reach(port, briefly)));
    const found = others.flat().filter(({ answer }) => !direct || (answer && isPage(answer) && answer.status < 400));
    const chosen = best(found) ?? direct;
    this.fallback = chosen;
    if (!chosen || !this.#lasts(chosen)) return undefined;
    const isSure = chosen === direct || (chosen.answer && isPage(chosen.answer) && chosen.answer.status < 400);
    const hasWaited = activity.isQuiet(QUIET_MS.other) || Date.now() - this.#answeredAt > RESTLESS_MS.other;
    return isSure || hasWaited ? chosen : undefined;
  }
}

/** Resolves once a server's own processes answer, with any status. */
export async function waitUntilReady(
  server: StartedCommand,
  wanted: ReadinessOptions,
  signal: AbortSignal,
): Promise<ReadyServer> {
  const { timeoutMs } = wanted;
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(), timeoutMs);
  const wait = new ReadinessWait(server, wanted, AbortSignal.any([signal, late.signal]));
  try {
    let [surveyedAt, openPort] = [Date.now(), 0];
    for (; !late.signal.aborted; await sleep(POLL_MS, undefined, { signal })) {
      await throwIfEnded(server);
      const expected = await wanted.expected();
      const wasOpen = openPort === expected;
      const isOpen = wasOpen || Boolean(await openLoopback(expected));
      if (isOpen === wasOpen && Date.now() - surveyedAt < SURVEY_MS) continue;
      const ready = await wait.look(expected, isOpen);
      if (ready) return ready;
      [surveyedAt, openPort] = [Date.now(), isOpen ? expected : 0];
    }
  } finally {
    clearTimeout(timer);
  }
  signal.throwIfAborted();
  await throwIfEnded(server);
  if (wait.fallback) return wait.fallback;
  throw server.failed(`${wait.unmet} within ${timeoutMs / 1000} s (readyWhen.timeoutMs).`);
}
