import type PQueue from 'p-queue';
import type { RunEvent } from '../core/context.ts';
import { CANCELLED, type Defect, INTERRUPTED, TIMED_OUT, toDefect } from '../core/defect.ts';
import type { QueueTicket } from '../core/order.ts';
import { cutShort, type Run } from '../core/run.ts';
import { swallow } from '../host/debug-log.ts';
import { queuedRun } from '../pipeline/new-run.ts';
import { type Job, runPipeline } from '../pipeline/pipeline.ts';
import type { Services } from '../pipeline/services.ts';
import type { RunStore } from '../store/runs.ts';
import { endWith } from './ending.ts';

export const PRIORITY = { live: 1, proof: 0 };
const WATCH_MS = 500;

/** One request in the embedded queue, from its arrival to its end. */
export class QueueEntry {
  readonly ticket: QueueTicket;
  hasStarted = false;
  /** Resolves once all that is known of it is on disk. */
  stored: Promise<void>;
  readonly #store: RunStore;
  readonly #listeners = new Set<{ emit(event: RunEvent): void }>();
  readonly #controller = new AbortController();
  #isDetached = false;
  #hasTicket = false;
  /** Undefined where another process ended it, or it was left for one to run. */
  #ended?: Promise<Run | undefined>;

  constructor(ticket: QueueTicket, store: RunStore) {
    this.ticket = ticket;
    this.#store = store;
    this.stored = store.write(queuedRun(ticket));
  }

  get isStopped(): boolean {
    return this.#controller.signal.aborted;
  }

  stop(): void {
    this.#controller.abort();
  }

  /** From now on it goes on when nobody waits for it and, until it starts, outlives this process. */
  detach({ hasTicket = false } = {}): void {
    if (this.#isDetached) return;
    const { queue } = this.#store;
    const needsTicket = !this.hasStarted && !hasTicket;
    this.#isDetached = true;
    this.#hasTicket = hasTicket || needsTicket;
    this.stored = this.stored.then(async () => {
      await queue.mark(this.ticket.id, 'held');
      if (needsTicket) await queue.writeTicket(this.ticket);
    });
  }

  /** Resolves to the ended run. When the last who waits for a request leaves, it is ended, unless it is detached. */
  async attend({ signal, emit }: Pick<Services, 'signal' | 'emit'>): Promise<Run> {
    const listener = { emit };
    this.#listeners.add(listener);
    const left = new Promise<undefined>((resolve) => {
      const leave = () => {
        this.#listeners.delete(listener);
        if (this.#isDetached || this.#listeners.size > 0) resolve(undefined);
        else this.stop();
      };
      if (signal.aborted) leave();
      else signal.addEventListener('abort', leave, { once: true });
    });
    const run = await Promise.race([this.#ended, left]);
    return run ?? cutShort(queuedRun(this.ticket), signal.aborted || this.isStopped ? INTERRUPTED : CANCELLED);
  }

  /** Waits for its turn, and runs. It never rejects. */
  carry(turns: PQueue, place: Omit<Services, 'signal' | 'emit'>, jobFor: (services: Services) => Promise<Job>) {
    const emit = (event: RunEvent) => {
      for (const listener of this.#listeners) listener.emit(event);
    };
    const services = { ...place, signal: this.#controller.signal, emit };
    this.#ended = this.#run(turns, services, jobFor)
      .catch((error) => this.#end(this.isStopped ? INTERRUPTED : toDefect(error)))
      .catch((error) => cutShort(queuedRun(this.ticket), toDefect(error)));
    return this.#ended;
  }

  #end(defect: Defect): Promise<Run> {
    return endWith(this.#store, queuedRun(this.ticket), defect);
  }

  #isLate(): boolean {
    return Date.now() >= Date.parse(this.ticket.origin.deadline ?? '');
  }

  async #run(turns: PQueue, services: Services, jobFor: (services: Services) => Promise<Job>) {
    const { id, origin } = this.ticket;
    const { queue } = this.#store;
    using _turn = await this.#turnIn(turns);
    this.hasStarted = true;
    await this.stored;
    if (this.isStopped) return this.#hasTicket ? undefined : await this.#end(INTERRUPTED);
    if (this.#hasTicket && !(await queue.remove(id, 'json'))) return undefined;
    if (await queue.has(id, 'cancel')) return await this.#end(CANCELLED);
    if (this.#isLate()) return await this.#end(TIMED_OUT);
    return await runPipeline(await jobFor(services), services, { id, origin });
  }

  /** The place is kept until what is returned is disposed of. Undefined if waiting has become moot. */
  async #turnIn(turns: PQueue): Promise<Disposable | undefined> {
    const moot = new AbortController();
    const giveUp = () => moot.abort();
    const look = async () => {
      const hadTicket = this.#hasTicket;
      const has = (kind: 'json' | 'cancel') => this.#store.queue.has(this.ticket.id, kind);
      await this.stored;
      const isOver = this.#isLate() || (await has('cancel')) || (hadTicket && !(await has('json')));
      if (isOver && !this.hasStarted) giveUp();
    };
    const watch = setInterval(() => look().catch(swallow), WATCH_MS);
    this.#controller.signal.addEventListener('abort', giveUp);
    try {
      return await new Promise((granted) => {
        const keep = () => new Promise<void>((done) => granted({ [Symbol.dispose]: done }));
        turns.add(keep, { priority: PRIORITY.live, signal: moot.signal }).catch(() => granted(undefined));
      });
    } finally {
      clearInterval(watch);
      this.#controller.signal.removeEventListener('abort', giveUp);
    }
  }
}
