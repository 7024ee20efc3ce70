import { labelsSchema, originOf, type PinnedInputs, type QueuedRequest } from '../../core/order.ts';
import { runRequestSchema, verifyRequestSchema } from '../../core/request.ts';
import { newRunId } from '../../pipeline/new-run.ts';
import { runPipeline } from '../../pipeline/pipeline.ts';
import type { Services } from '../../pipeline/services.ts';
import { deliver, type StoredRun } from '../../report/stored-run.ts';
import { checkInput } from '../operation.ts';
import { preparer } from './prepare-order.ts';

/** The order, or a defect that names the option at fault. */
export function checkOrder(order: QueuedRequest): QueuedRequest {
  const { session, lane, attempt, deadline, kind } = order;
  checkInput(kind, labelsSchema, { session, lane, attempt, deadline });
  return order.kind === 'run'
    ? { ...order, request: checkInput(kind, runRequestSchema, order.request) }
    : { ...order, request: checkInput(kind, verifyRequestSchema, order.request) };
}

/** Runs a request in this process, now, and resolves when it has ended. `amend` changes what it has read. */
export async function runOrder(
  given: QueuedRequest,
  services: Services,
  amend = (pin: PinnedInputs) => pin,
): Promise<StoredRun> {
  const order = checkOrder(given);
  const job = await preparer.job(order, amend(await preparer.pin(order, services)), services);
  const run = await runPipeline(job, services, { id: newRunId(), origin: originOf(order, 'direct') });
  return deliver(run, job.project, services, order.request.junit);
}
