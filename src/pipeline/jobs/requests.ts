import { checkInput } from '../../config/check-input.ts';
import type { Context } from '../../core/context.ts';
import { labelsSchema, type PinnedInputs, type QueuedRequest, runOriginOf } from '../../core/order.ts';
import { runRequestSchema, verifyRequestSchema } from '../../core/request.ts';
import { deliver, type StoredRun } from '../../report/stored-run.ts';
import { type Job, runPipeline } from '../pipeline.ts';
import type { Services } from '../services.ts';

/** The order, or a defect that names the option at fault. */
export function checkOrder(order: QueuedRequest): QueuedRequest {
  const { session, lane, attempt, deadline, kind } = order;
  checkInput(kind, labelsSchema, { session, lane, attempt, deadline });
  return order.kind === 'run'
    ? { ...order, request: checkInput(kind, runRequestSchema, order.request) }
    : { ...order, request: checkInput(kind, verifyRequestSchema, order.request) };
}

/** Reads what the request is about, so that it can wait or travel. Each kind loads only its own half of the pipeline. */
export async function pinRequest(order: QueuedRequest, context: Context): Promise<PinnedInputs> {
  if (order.kind === 'run') return (await import('./run-job.ts')).pinRun(order.request, context);
  return (await import('./pin.ts')).pinVerification(order.request, context);
}

/** Turns a pinned request into work for the pipeline. */
export async function makeJob(order: QueuedRequest, pin: PinnedInputs, context: Context): Promise<Job> {
  if (order.kind === 'run') return (await import('./run-job.ts')).runJob(order.request, pin, context);
  return (await import('./verify-job.ts')).verifyJob(order, pin, context);
}

/** Runs a request in this process, now, and resolves when it has ended. `amend` changes what it has read. */
export async function runOrder(
  given: QueuedRequest,
  services: Services,
  amend = (pin: PinnedInputs) => pin,
): Promise<StoredRun> {
  const order = checkOrder(given);
  const job = await makeJob(order, amend(await pinRequest(order, services)), services);
  const run = await runPipeline(job, services, { origin: runOriginOf(order, 'direct') });
  return deliver(run, job.project, services, order.request.junit);
}
