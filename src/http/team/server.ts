import { randomBytes } from 'node:crypto';
import fs from 'node:fs/promises';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import type { Context, Environment } from '../../core/context.ts';
import { DefectError, toDefect } from '../../core/defect.ts';
import { numberOption, option, portSchema } from '../../core/options.ts';
import { nonEmpty } from '../../core/target.ts';
import { swallow } from '../../host/debug-log.ts';
import { errorCode, readText, writeWhole } from '../../host/files.ts';
import { Dispatcher } from '../../queue/team/dispatch.ts';
import { checkToken, workKey } from '../../queue/team/protocol.ts';
import { ServerStore } from '../../queue/team/server-store.ts';
import { TeamQueue } from '../../queue/team/team-queue.ts';
import { lockFile } from '../../store/lock.ts';
import { createDashboard } from '../dashboard.ts';
import { listenHttp } from '../listen.ts';
import { clientRoutes, workerRoutes } from './routes.ts';

const TEND_MS = 1000;
const STALE_LOCK_MS = 5000;

export const serverOptionsSchema = z.strictObject({
  redis: nonEmpty,
  port: numberOption(portSchema, 4780, 'The port, or 0 for any that is free'),
  host: nonEmpty.default('127.0.0.1').describe('The address to listen at; 127.0.0.1 by default.'),
  url: option(
    z.url({ protocol: /^https?$/, error: 'must be an http or https URL' }),
    'The address at which workers reach it, where that is another.',
  ),
  data: option(nonEmpty, 'Where it keeps runs and waiting requests.', { value: '<dir>' }),
});

type ServerOptions = z.output<typeof serverOptionsSchema>;

export interface ServerAddress {
  url: string;
  data: string;
  /** Absent where the user gave it, and it need not be shown. */
  token?: string;
}

function usualFolder({ XDG_DATA_HOME: folder, HOME: home }: Environment): string {
  const base = folder && path.isAbsolute(folder) ? folder : path.join(home || os.homedir(), '.local', 'share');
  return path.join(base, 'looksee', 'server');
}

/** Two servers in one folder would both hand out its requests. */
async function lockDataFolder(folder: string, onLost: () => void): Promise<AsyncDisposable> {
  try {
    await fs.mkdir(folder, { recursive: true, mode: 0o700 });
    const options = { lockfilePath: path.join(folder, 'lock'), stale: STALE_LOCK_MS, onCompromised: onLost };
    const lock = await lockFile(folder, 12, STALE_LOCK_MS / 10, options);
    return { [Symbol.asyncDispose]: () => lock[Symbol.asyncDispose]().catch(swallow) };
  } catch (error) {
    const why = errorCode(error) === 'ELOCKED' ? 'is in use by another server' : `cannot be used (${errorCode(error)})`;
    throw new DefectError('server_failed', `${folder} ${why}.`, 'Give --data another folder.');
  }
}

/** It is kept, so that clients and workers go on after a restart. */
async function ownToken(folder: string): Promise<string> {
  const file = path.join(folder, 'token');
  const token = (await readText(file))?.trim() || randomBytes(24).toString('base64url');
  await writeWhole(file, token, 0o600);
  return token;
}

function addressFor({ host, url }: ServerOptions, port: number): string {
  const name = ['0.0.0.0', '::'].includes(host) ? os.hostname() : net.isIPv6(host) ? `[${host}]` : host;
  return url?.replace(/\/$/, '') ?? `http://${name}:${port}`;
}

/** Serves the dashboard and the queue until the signal ends it. */
export async function serveTeam(options: ServerOptions, context: Context, ready: (address: ServerAddress) => void) {
  const { cwd, env, emit } = context;
  const data = path.resolve(cwd, options.data ?? usualFolder(env));
  const over = new AbortController();
  const signal = AbortSignal.any([context.signal, over.signal]);
  using _listening = { [Symbol.dispose]: () => over.abort() };
  await using dispatcher = await Dispatcher.open(options.redis);
  await using _lock = await lockDataFolder(data, () =>
    emit({ type: 'warning', text: `The lock on ${data} was lost.` }),
  );
  const given = env.LOOKSEE_TOKEN?.trim();
  const token = given ? checkToken(given) : await ownToken(data);

  let url = '';
  const serverStore = new ServerStore(data, env);
  const queue = new TeamQueue(serverStore, dispatcher, (id) => ({ id, server: url, key: workKey(token, id) }));
  await queue.load();
  const isLoopback = /^(?:127\.|localhost$|::1$)/.test(options.host);
  const allowedHosts = isLoopback ? [new URL(addressFor(options, 80)).hostname] : ['*'];
  const app = createDashboard({
    token,
    projects: () => serverStore.projects(),
    queue,
    local: false,
    allowedHosts,
    env,
    signal,
  });
  app.route('/api/team', clientRoutes(queue, token)).route('/work', workerRoutes(queue, serverStore, token));
  url = addressFor(options, await listenHttp(app, { port: options.port, host: options.host, signal }));
  ready({ url, data, token: given ? undefined : token });

  for (let told: string | undefined; !signal.aborted; await sleep(TEND_MS, undefined, { signal }).catch(swallow)) {
    const trouble = (await queue.tend().catch(toDefect)) ?? dispatcher.obstacle;
    if (trouble && trouble.message !== told) emit({ type: 'warning', text: trouble.message });
    told = trouble?.message;
  }
}
