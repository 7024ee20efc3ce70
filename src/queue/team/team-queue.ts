import { CANCELLED, DefectError, toDefect } from '../../core/defect.ts';
import type { QueuedRequest } from '../../core/order.ts';
import { isInFlight } from '../../core/run.ts';
import { swallow } from '../../host/debug-log.ts';
import { packRun } from '../../store/run-archive.ts';
import { newTicket, refuseIfFull } from '../admission.ts';
import { unknownRun } from '../ending.ts';
import { queuedStage } from '../follow.ts';
import { isJoinable } from '../identity.ts';
import type { Queue, Receipt } from '../queue.ts';
import type { Dispatcher } from './dispatch.ts';
import { type Dispatch, NO_WORKER, type RequestStatus, type Submission, type TeamTicket } from './protocol.ts';
import type { ServerStore } from './server-store.ts';
import { identityOfSubmission, TeamRequest } from './team-request.ts';

/** A server's queue. Its folder is the truth, so neither a worker's death nor Redis's loses a request. */
export class TeamQueue implements Queue {
  /** Oldest first. */
  readonly #requests = new Map<string, TeamRequest>();

  constructor(
    private readonly serverStore: ServerStore,
    private readonly dispatcher: Dispatcher,
    private readonly dispatchOf: (id: string) => Dispatch,
  ) {}

  /** Takes up what was in flight when the server last ended. */
  async load(): Promise<void> {
    for (const id of await this.serverStore.tickets.ids('json')) {
      const ticket = await this.serverStore.tickets.readTicket<TeamTicket>(id).catch(swallow);
      if (!ticket) continue;
      const run = await this.serverStore.store(ticket.project.key).read(id);
      if (run?.completedAt) await this.serverStore.tickets.remove(id, 'json');
      else await this.#add(ticket).save();
    }
  }

  async resume(): Promise<void> {}

  #add(ticket: TeamTicket): TeamRequest {
    const request = new TeamRequest(ticket, this.serverStore);
    this.#requests.set(ticket.id, request);
    return request;
  }

  async accept(submission: Omit<Submission, 'protocol'>, bundle?: Uint8Array): Promise<Receipt> {
    await this.dispatcher.ensureUp();
    const { order, pin, project, trees, variables } = submission;
    const identity = identityOfSubmission(submission);
    const twin = this.#inFlight().find((one) => one.identity === identity && isJoinable(pin, order, one.hasWorker));
    if (twin) {
      twin.isJoined = true;
      await twin.stored;
      return { id: twin.ticket.id, joined: true };
    }
    refuseIfFull(this.#inFlight().length);
    const request = this.#add({ ...newTicket(order, pin, 'redis'), project, trees, variables, claim: 0, deaths: 0 });
    await request.save(bundle).catch(async (error) => {
      await request.end(toDefect(error)).catch(swallow);
      throw error;
    });
    await this.#offer([request]);
    return { id: request.ticket.id, joined: false };
  }

  /** A server has no checkout, so all that it can be asked without a bundle is to run a request again. */
  async submit({ repeats = '', attempt }: QueuedRequest): Promise<Receipt> {
    const earlier = await this.serverStore.earlier(repeats);
    if (earlier)
      return this.accept({ ...earlier, order: { ...earlier.order, attempt } }, await this.serverStore.bundle(repeats));
    const hint = 'Send it again from the project, with --server.';
    throw new DefectError('artifact_not_found', 'The server no longer has the files of that request.', hint);
  }

  async cancel(id: string): Promise<boolean> {
    await this.standing(id);
    return (await this.request(id)?.end(CANCELLED)) ?? false;
  }

  request(id: string): TeamRequest | undefined {
    return this.#requests.get(id);
  }

  async standing(id: string): Promise<RequestStatus & { project?: string }> {
    const request = this.request(id);
    if (request && !request.isOver)
      return request.hasWorker ? { status: 'running', stage: request.stage } : this.#waiting(request);
    await request?.stored;
    const { run, project } = await this.#stored(id);
    return { status: run.status, project };
  }

  async archive(id: string): Promise<Uint8Array<ArrayBuffer>> {
    const { run, store } = await this.#stored(id);
    if (!isInFlight(run)) return packRun(run, store);
    throw new DefectError('artifact_not_found', `${id} has not ended.`, 'Wait for it first.');
  }

  async #stored(id: string) {
    const project = await this.serverStore.projectWith(id);
    const store = project ? this.serverStore.store(project) : undefined;
    const run = await store?.read(id);
    if (!store || !run) throw unknownRun(id);
    return { run, store, project };
  }

  #inFlight(): TeamRequest[] {
    return [...this.#requests.values()].filter(({ isOver }) => !isOver);
  }

  #waiting(request: TeamRequest): RequestStatus {
    const { obstacle, workers } = this.dispatcher;
    const ahead = this.#inFlight()
      .filter(({ hasWorker }) => !hasWorker)
      .indexOf(request);
    return { status: 'queued', stage: workers === 0 ? NO_WORKER : queuedStage(ahead), obstacle };
  }

  #offer(requests: TeamRequest[]): Promise<void> {
    const dispatches = requests.map(({ ticket }) => ({ ...this.dispatchOf(ticket.id), isOverdue: ticket.claim > 0 }));
    return this.dispatcher.offer(dispatches);
  }

  /** Called again and again: ends what is late, takes back what a dead worker had, and offers all that waits. */
  async tend(): Promise<void> {
    const requests = [...this.#requests.values()];
    await Promise.allSettled(requests.map((request) => request.tend()));
    const ended = requests.filter(({ isOver }) => isOver);
    await Promise.all(requests.map(({ stored }) => stored));
    for (const { ticket } of ended) this.#requests.delete(ticket.id);
    await this.#offer(requests.filter(({ isOver, hasWorker }) => !isOver && !hasWorker));
    if (ended.length > 0) await this.serverStore.pruneChanges((id) => this.#requests.has(id));
  }
}
