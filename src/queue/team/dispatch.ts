import { setTimeout as sleep } from 'node:timers/promises';
import type { Queue as BullQueue } from 'bullmq';
import type { Redis } from 'ioredis';
import type { Defect } from '../../core/defect.ts';
import { fromDefect } from '../../core/defect.ts';
import { swallow } from '../../host/debug-log.ts';
import { optionalPackage } from '../../host/optional-package.ts';
import { type Dispatch, GRACE_MS, QUEUE_NAME } from './protocol.ts';
import { connectRedis, redisAddress } from './redis.ts';

const COMMAND_MS = 3000;
const RETRY_MS = 200;

/** The server's side of Redis, which only hands requests to workers. What it forgets is offered to it again. */
export class Dispatcher implements AsyncDisposable {
  /** Undefined where Redis does not tell. */
  workers?: number;
  readonly #redis: Redis;
  readonly #jobs: BullQueue<Dispatch>;
  #answeredAt = Date.now();

  private constructor(redis: Redis, Jobs: typeof BullQueue) {
    this.#redis = redis;
    this.#jobs = new Jobs<Dispatch>(QUEUE_NAME, {
      connection: redis,
      defaultJobOptions: { removeOnComplete: true, removeOnFail: true },
    });
    this.#jobs.on('error', () => {});
  }

  static async open(url: string): Promise<Dispatcher> {
    const { Queue } = await optionalPackage('server', import('bullmq'));
    const redis = await connectRedis(url, { commandTimeout: COMMAND_MS, enableOfflineQueue: false });
    const dispatcher = new Dispatcher(redis, Queue);
    await dispatcher.#jobs.waitUntilReady();
    return dispatcher;
  }

  /** Why nothing can be handed out, once that has lasted for longer than a restart takes. */
  get obstacle(): Defect | undefined {
    if (Date.now() - this.#answeredAt < GRACE_MS) return undefined;
    return {
      code: 'queue_unavailable',
      message: `The server has lost Redis at ${redisAddress(this.#redis)}, so no worker can be given a request.`,
      hint: 'Start Redis again, or check without --server. Requests that were taken stay queued, for `looksee wait ID --server`.',
    };
  }

  /** Resolves once Redis answers, and throws if it stays away. */
  async ensureUp(): Promise<void> {
    while (!(await this.#redis.ping().catch(swallow))) {
      if (this.obstacle) throw fromDefect(this.obstacle);
      await sleep(RETRY_MS);
    }
  }

  /** Offers requests, oldest first. One that Redis has already is left where it is. It never rejects. */
  async offer(waiting: (Dispatch & { isOverdue: boolean })[]): Promise<void> {
    const jobs = waiting.map(({ isOverdue, ...data }) => ({
      name: 'request',
      data,
      opts: { jobId: data.id, lifo: isOverdue },
    }));
    try {
      await (jobs.length > 0 ? this.#jobs.addBulk(jobs) : this.#redis.ping());
      this.#answeredAt = Date.now();
      // Some hosted services answer with a made-up list of clients.
      if (jobs.length > 0) this.workers = await this.#jobs.getWorkersCount().catch(swallow);
    } catch {
      this.workers = undefined;
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#redis.disconnect();
    await this.#jobs.close().catch(swallow);
  }
}
