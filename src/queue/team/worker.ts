import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { describeEvent, type RunEvent } from '../../core/context.ts';
import { toDefect } from '../../core/defect.ts';
import { TICKET_FORMAT_VERSION } from '../../core/order.ts';
import { makeWorkFolder } from '../../host/cache-folder.ts';
import { swallow } from '../../host/debug-log.ts';
import { optionalPackage } from '../../host/optional-package.ts';
import type { Services } from '../../pipeline/services.ts';
import { ServerConnection } from './connection.ts';
import { type Dispatch, HEARTBEAT_MS, QUEUE_NAME, SILENCE_MS, type TeamTicket } from './protocol.ts';
import { connectRedis, redisAddress } from './redis.ts';
import { runOnWorkbench } from './workbench.ts';

const STALL_CHECK_MS = 2000;
const PAUSE_MS = 3000;
const LAST_WORD_MS = 3000;
/** The project's code must not be handed the way into the server or Redis. */
const WITHHELD = /^LOOKSEE_(?:TOKEN|REDIS_URL|SERVER_URL)$/;

export interface WorkerOptions {
  redis: string;
  name: string;
  /** The server's address as this machine reaches it, where that is not the one that the server gives. */
  server?: string;
}

async function serve({ id, server: url, key }: Dispatch, options: WorkerOptions, services: Services): Promise<void> {
  const server = new ServerConnection(options.server ?? url, key);
  const tell = <Answer>(what: string, said: object, signal = services.signal, patienceMs?: number) =>
    server.json<Answer>(`/work/${id}/${what}`, signal, { method: 'POST', body: JSON.stringify(said), patienceMs });
  const { ticket } = await tell<{ ticket?: TeamTicket }>('claim', {
    worker: options.name,
    format: TICKET_FORMAT_VERSION,
  });
  if (!ticket) return;

  const { claim } = ticket;
  const dismissed = new AbortController();
  const signal = AbortSignal.any([services.signal, dismissed.signal]);
  let stage = 'starting';
  const emit = (event: RunEvent) => {
    stage = describeEvent(event) ?? stage;
  };
  const beat = async () => (await tell<boolean>('beat', { claim, stage }, signal, 0)) || dismissed.abort();
  // While the server is away the work goes on, as it may be back in time for the result.
  const heart = setInterval(() => beat().catch(swallow), HEARTBEAT_MS);
  services.emit({ type: 'notice', text: `${id}: ${ticket.order.kind} of ${ticket.project.name}` });
  try {
    const bundle =
      ticket.trees.length > 0 ? await server.bytes(`/work/${id}/bundle`, signal, { isTransfer: true }) : undefined;
    const body = await runOnWorkbench(ticket, bundle, { ...services, signal, emit });
    signal.throwIfAborted();
    await server.json(`/work/${id}/run`, services.signal, { method: 'PUT', body, isTransfer: true });
  } catch (error) {
    const defect = toDefect(error);
    if (dismissed.signal.aborted) return;
    if (!signal.aborted && defect.code !== 'server_failed') return void (await tell('refusal', { claim, defect }));
    await tell('release', { claim }, AbortSignal.timeout(LAST_WORD_MS), 0).catch(swallow);
    if (!signal.aborted) throw error;
  } finally {
    clearInterval(heart);
    dismissed.abort();
  }
}

/** Runs the server's requests, one at a time, until the signal ends it. What it has then goes to another worker. */
export async function work(options: WorkerOptions, outer: Services): Promise<void> {
  const { signal, emit } = outer;
  const { Worker } = await optionalPackage('server', import('bullmq'));
  const redis = await connectRedis(options.redis);
  await using folder = await makeWorkFolder(outer.env);
  const env = Object.fromEntries(Object.entries(outer.env).filter(([name]) => !WITHHELD.test(name)));
  const services = { ...outer, cwd: folder.folder, env };
  services.browsers.keepWarm = true;

  let current: Promise<void> = Promise.resolve();
  const take = ({ data }: { data: Dispatch }) => {
    current = serve(data, options, services).catch(async (error) => {
      if (signal.aborted) return;
      emit({ type: 'warning', text: `${data.id}: ${toDefect(error).message}` });
      // The server offers it again, and a worker that can reach the server should get it first.
      await sleep(PAUSE_MS, undefined, { signal }).catch(swallow);
    });
    return current;
  };
  const worker = new Worker<Dispatch>(QUEUE_NAME, take, {
    connection: redis,
    concurrency: 1,
    lockDuration: SILENCE_MS,
    stalledInterval: STALL_CHECK_MS,
    // The server counts the deaths.
    maxStalledCount: Number.MAX_SAFE_INTEGER,
  });
  worker.on('error', () => {});
  let isConnected = true;
  const report = (isUp: boolean) => () => {
    if (isUp === isConnected || signal.aborted) return;
    isConnected = isUp;
    const text = `Redis at ${redisAddress(redis)} ${isUp ? 'is back.' : 'has gone away. Waiting for it.'}`;
    emit({ type: isUp ? 'notice' : 'warning', text });
  };
  redis.on('close', report(false)).on('ready', report(true));
  emit({
    type: 'notice',
    text: `${options.name} is ready. It runs the code of every project that is sent to the server.`,
  });

  if (!signal.aborted) await once(signal, 'abort');
  await current;
  await Promise.race([worker.close(redis.status !== 'ready'), sleep(LAST_WORD_MS, undefined, { ref: false })]);
  redis.disconnect();
}
