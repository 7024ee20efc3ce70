import { type Defect, TIMED_OUT, toDefect } from '../../core/defect.ts';
import { LIMITS } from '../../core/limits.ts';
import { swallow } from '../../host/debug-log.ts';
import { queuedRun } from '../../pipeline/new-run.ts';
import { storeEnded } from '../../report/store-run.ts';
import { unpackRun } from '../../store/run-archive.ts';
import type { RunStore } from '../../store/runs.ts';
import { endWith } from '../ending.ts';
import { identityOf } from '../identity.ts';
import { SILENCE_MS, type Submission, type TeamTicket } from './protocol.ts';
import type { ServerStore } from './server-store.ts';

const KILLS_WORKERS: Defect = {
  code: 'interrupted',
  message: `${LIMITS.workerDeaths.value} workers in a row stopped answering while they ran this request.`,
  hint: "See the workers' output and memory, then run it again.",
};

export const identityOfSubmission = ({ order, pin, project, trees, variables }: Omit<Submission, 'protocol'>): string =>
  identityOf(order, pin, [project, trees, variables]);

/** One request on the server, as it goes from waiting to a worker, perhaps back, and to its one end. */
export class TeamRequest {
  readonly ticket: TeamTicket;
  readonly identity: string;
  stage?: string;
  /** Set once its end is settled, before that is stored. */
  isOver = false;
  isJoined = false;
  /** Resolves when all that has been decided so far is on disk. */
  stored: Promise<unknown> = Promise.resolve();
  readonly #serverStore: ServerStore;
  readonly #store: RunStore;
  /** When its worker was last heard from; undefined while it has none. */
  #heardAt?: number;

  constructor(ticket: TeamTicket, serverStore: ServerStore) {
    this.ticket = ticket;
    this.identity = identityOfSubmission(ticket);
    this.#serverStore = serverStore;
    this.#store = serverStore.store(ticket.project.key);
    // After the server's restart, its worker may well be at it still.
    if (ticket.origin.worker) this.#heardAt = Date.now();
  }

  get hasWorker(): boolean {
    return this.#heardAt !== undefined;
  }

  #write(write: () => Promise<unknown>): Promise<unknown> {
    const written = this.stored.then(write);
    this.stored = written.catch(swallow);
    return written;
  }

  save(bundle?: Uint8Array): Promise<unknown> {
    const isNew = this.ticket.claim === 0;
    const run = { ...queuedRun(this.ticket), status: this.hasWorker ? 'running' : 'queued' } as const;
    return this.#write(async () => {
      if (isNew)
        await Promise.all([
          this.#serverStore.addProject(this.ticket.project),
          this.#serverStore.keepChange(this.ticket, bundle),
        ]);
      await this.#serverStore.tickets.writeTicket(this.ticket);
      await this.#store.write(run);
    });
  }

  /** False if it has ended, or another worker has it. */
  async giveTo(worker: string): Promise<boolean> {
    if (this.isOver || this.hasWorker) return false;
    const { ticket } = this;
    this.#heardAt = Date.now();
    ticket.origin = { ...ticket.origin, worker, attempt: ticket.origin.attempt + Math.min(ticket.claim, 1) };
    ticket.claim++;
    await this.save();
    return true;
  }

  /** Whether that worker should go on. */
  hear(claim: number, stage?: string): boolean {
    if (this.isOver || !this.hasWorker || claim !== this.ticket.claim) return false;
    this.#heardAt = Date.now();
    if (stage && stage !== this.stage) this.#write(() => this.#store.writeStage(this.ticket.id, stage)).catch(swallow);
    this.stage = stage;
    return true;
  }

  takeBack(): Promise<unknown> {
    this.#heardAt = this.stage = this.ticket.origin.worker = undefined;
    return this.save();
  }

  /** Acts on a deadline that has passed, and on a worker's silence. */
  async tend(): Promise<unknown> {
    if (this.isOver) return;
    // A worker ends a late run itself, and sends what it has found.
    const lateAt = Date.parse(this.ticket.origin.deadline ?? '') + (this.hasWorker ? SILENCE_MS : 0);
    if (Date.now() >= lateAt) return this.end(TIMED_OUT);
    if (this.#heardAt === undefined || Date.now() - this.#heardAt < SILENCE_MS) return;
    return ++this.ticket.deaths < LIMITS.workerDeaths.value ? this.takeBack() : this.end(KILLS_WORKERS);
  }

  /** Stores a worker's result, or else a defect. Only the first call does anything, and resolves to true. */
  async end(outcome: Uint8Array | Defect): Promise<boolean> {
    if (this.isOver) return false;
    this.isOver = true;
    const { ticket } = this;
    const fail = (defect: Defect) => endWith(this.#store, queuedRun(ticket), defect);
    const keep = async (archive: Uint8Array) =>
      storeEnded(await unpackRun(ticket.id, archive, this.#store), this.#store);
    await this.#write(async () => {
      await ('code' in outcome ? fail(outcome) : keep(outcome).catch((error) => fail(toDefect(error))));
      await this.#serverStore.tickets.remove(ticket.id, 'json');
    });
    return true;
  }
}
