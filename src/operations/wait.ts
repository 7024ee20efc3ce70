import { z } from 'zod';
import { locateProject } from '../config/project.ts';
import { LIMITS } from '../core/limits.ts';
import { option, switchOption } from '../core/options.ts';
import { labelsSchema, type QueuedRequest } from '../core/order.ts';
import { nonEmpty } from '../core/target.ts';
import { executableCommand } from '../host/executable-command.ts';
import { checkOrder, runOrder } from '../pipeline/jobs/requests.ts';
import type { Services } from '../pipeline/services.ts';
import type { EmbeddedQueue } from '../queue/embedded.ts';
import { type EndedRun, type FollowedRun, followRun } from '../queue/follow.ts';
import type { Queue } from '../queue/queue.ts';
import { deliver, type StoredRun } from '../report/stored-run.ts';
import { defineOperation } from './operation.ts';

/** The options of a command that can queue its request. */
export const QUEUE_OPTIONS = {
  server: switchOption('Have a worker of the server at `LOOKSEE_SERVER_URL` run it.'),
  ...labelsSchema.pick({ session: true, deadline: true }).shape,
};

export const sessionName = ({ env }: Services, given?: string) => given ?? (env.LOOKSEE_SESSION || undefined);

const serverQueue = async (services: Services) => (await import('../queue/team/client.ts')).ServerQueue.of(services);

/** A dashboard on this machine can do more with the run than a server's, so its link comes first. */
async function collect({ run, link }: EndedRun, services: Services, request = run.request): Promise<StoredRun> {
  const stored = await deliver(run, await locateProject(services.cwd, request?.config), services, request?.junit);
  return { ...stored, link: stored.link ?? link };
}

/** Has a request run, and waits: on a server, else in this process's queue, else at once. */
export async function carryOut(
  given: QueuedRequest,
  { server, queue }: { server?: boolean; queue?: EmbeddedQueue },
  services: Services,
): Promise<StoredRun> {
  if (!server && !queue) return runOrder(given, services);
  const order = checkOrder(given);
  if (queue && !server) return collect({ run: await queue.attend(order, services) }, services, order.request);
  const remote = await serverQueue(services);
  const { id } = await remote.submit(order, services);
  const followed = await remote.follow(id, services).catch(async (error) => {
    if (services.signal.aborted) await remote.leave(id);
    else services.emit({ type: 'notice', text: `The request is ${id}.` });
    throw error;
  });
  return collect(followed as EndedRun, services, order.request);
}

export interface DetachedRun {
  run_id: string;
  status: 'queued';
  /** Whether an identical request was in flight, whose id this is. */
  joined: boolean;
  wait_command: string;
}

export async function detach(
  order: QueuedRequest,
  { server, queue }: { server?: boolean; queue: Queue },
  services: Services,
): Promise<DetachedRun> {
  const { id, joined } = await (server ? await serverQueue(services) : queue).submit(checkOrder(order), services);
  const wait_command = `${executableCommand(services.cwd, services.env)} wait ${id}${server ? ' --server' : ''}`;
  return { run_id: id, status: 'queued', joined, wait_command };
}

const requestSchema = z.strictObject({
  id: nonEmpty,
  server: switchOption('The request went to the server at `LOOKSEE_SERVER_URL`.'),
});
const waitTime = z.number().int().min(0).max(LIMITS.deadlineMs.value);

export const waitOperation = (queue: Queue) =>
  defineOperation({
    name: 'wait',
    description: 'Wait for a detached request, and give its verdict.',
    input: requestSchema.extend({
      timeout: option(waitTime, 'Give up after this many ms, with exit 2; the request goes on.'),
    }),
    async handler({ id, server, timeout }, services): Promise<StoredRun | Exclude<FollowedRun, EndedRun>> {
      const followed = await (server
        ? (await serverQueue(services)).follow(id, services, timeout)
        : followRun(id, queue, services, timeout));
      return 'run' in followed ? collect(followed, services) : followed;
    },
  });

export const cancelOperation = (queue: Queue) =>
  defineOperation({
    name: 'cancel',
    description: 'End a request that is queued or running.',
    input: requestSchema,
    async handler({ id, server }, services) {
      const remote = server ? await serverQueue(services) : undefined;
      const cancelled = await (remote ?? queue).cancel(id, services);
      const followed = await (remote?.follow(id, services, 0) ?? followRun(id, queue, services, 0));
      return { run_id: id, cancelled, status: 'run' in followed ? followed.run.status : followed.status };
    },
    command: {
      args: '<id>',
      format: 'auto',
      lines: ({ run_id, cancelled, status }) => [
        cancelled ? `Cancelled ${run_id}.` : `${run_id} had ended already: it is ${status}.`,
      ],
    },
  });
