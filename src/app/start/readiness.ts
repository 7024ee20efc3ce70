import dns from 'node:dns/promises';
import http from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Listener, listListeners, openLoopback } from '../../host/ports.ts';
import { describeExit, type Started } from './commands.ts';

export interface Readiness {
  port: number;
  /** Without one, an open port is enough. */
  urlPath?: string;
  timeoutMs: number;
}

const POLL_MS = 20;
const SURVEY_MS = 400;
/** A server that has neither printed nor computed for this long is not still starting. */
const SETTLED_MS = 4000;
const BUSY_CPU_MS = 100;
const INSPECTOR_PORT = 9229;
/** What a dev server answers while it compiles. */
const NOT_YET = new Set([502, 503, 504]);

/** Watches a starting server for signs of work. */
class Activity {
  #cpuMs = 0;
  #busyAt = Date.now();

  constructor(readonly server: Started) {}

  async survey(): Promise<Listener[]> {
    const members = await this.server.process.members();
    const cpuMs = members.reduce((sum, member) => sum + member.cpuMs, 0);
    if (Math.abs(cpuMs - this.#cpuMs) > BUSY_CPU_MS) [this.#cpuMs, this.#busyAt] = [cpuMs, Date.now()];
    return listListeners(members.map(({ pid }) => pid));
  }

  get isIdle(): boolean {
    return Date.now() - this.#busyAt > SETTLED_MS;
  }

  get isSettled(): boolean {
    return this.isIdle && Date.now() - this.server.output.lastAt > SETTLED_MS;
  }
}

/** The status of the answer, or the reason why none came. */
function ask(host: string, port: number, urlPath: string, signal: AbortSignal): Promise<number | Error> {
  const { pathname, search } = new URL(`http://localhost${urlPath}`);
  const headers = { host: `localhost:${port}`, accept: 'text/html,*/*' };
  return new Promise((resolve) => {
    const request = http.get({ host, port, path: pathname + search, headers, agent: false, signal }, (response) => {
      response.on('error', () => {}).resume();
      resolve(response.statusCode ?? 0);
    });
    request.on('error', resolve);
  });
}

/** `localhost` wherever it leads to the server: dev servers, cookies and saved logins all expect that name. */
async function originOf(host: string, port: number): Promise<string> {
  const known = await dns.lookup('localhost', { all: true }).catch(() => []);
  if (known.some(({ address }) => address === host)) return `http://localhost:${port}`;
  return `http://${host.includes(':') ? `[${host}]` : host}:${port}`;
}

/** Resolves to the server's origin once its own processes answer on the port, with any status. */
export async function waitUntilReady(server: Started, wanted: Readiness, signal: AbortSignal): Promise<string> {
  const { port, urlPath, timeoutMs } = wanted;
  const deadline = Date.now() + timeoutMs;
  const activity = new Activity(server);
  let surveyedAt = Date.now();
  let unmet = `Nothing listened on port ${port}`;
  let busyHost: string | undefined;

  while (Date.now() < deadline) {
    signal.throwIfAborted();
    const { exit } = server.process;
    // A command that succeeds may have left its server in the background.
    if (exit && (exit.code !== 0 || (await server.process.members()).length === 0)) {
      await server.process.exited;
      throw server.failed(exit.code === 0 ? `It ${describeExit(exit)} without serving on port ${port}.` : undefined);
    }
    const host = await openLoopback(port);
    if (host || Date.now() - surveyedAt > SURVEY_MS) {
      surveyedAt = Date.now();
      const listeners = await activity.survey();
      const ours = [...new Set(listeners.filter(({ isOurs }) => isOurs).map((listener) => listener.port))];
      if (!ours.includes(port)) {
        // Asked twice, because a server may open and close the port once to see that it is free.
        const holders = host ? (await activity.survey()).filter((other) => other.port === port) : [];
        if (holders.length > 0 && !holders.some(({ isOurs }) => isOurs)) {
          throw server.failed(`Port ${port} is held by a process that this command did not start.`, 'env');
        }
        if (ours.some((other) => other !== INSPECTOR_PORT) && activity.isSettled) {
          const reason = `It listens on port ${ours.join(' and ')}, not on \${PORT} (${port}): pass \${PORT} in the command.`;
          throw server.failed(reason, 'ambiguous');
        }
      } else if (host) {
        if (urlPath === undefined) return originOf(host, port);
        const answer = await askUntil(deadline, signal, (limited) => ask(host, port, urlPath, limited));
        if (typeof answer === 'number' && (!NOT_YET.has(answer) || activity.isIdle)) return originOf(host, port);
        if (typeof answer === 'number') busyHost = host;
        else
          unmet = `It gave no HTTP answer to ${urlPath}${answer.name === 'AbortError' ? '' : ` (${answer.message})`}`;
        await Promise.race([sleep(SURVEY_MS / 2), ...(exit ? [] : [server.process.exited])]);
      } else unmet = `Port ${port} was not open on localhost`;
    }
    await sleep(POLL_MS);
  }
  signal.throwIfAborted();
  if (busyHost && !server.process.exit) return originOf(busyHost, port);
  throw server.failed(`${unmet} within ${timeoutMs / 1000} s (readyWhen.timeoutMs).`);
}

async function askUntil<Answer>(
  deadline: number,
  signal: AbortSignal,
  send: (limited: AbortSignal) => Promise<Answer>,
) {
  const limit = new AbortController();
  const abort = () => limit.abort();
  const timer = setTimeout(abort, deadline - Date.now());
  signal.addEventListener('abort', abort);
  try {
    signal.throwIfAborted();
    return await send(limit.signal);
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', abort);
  }
}
