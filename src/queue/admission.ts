import { DefectError } from '../core/defect.ts';
import { LIMITS } from '../core/limits.ts';
import {
  type PinnedInputs,
  type QueuedRequest,
  type QueueTicket,
  type RunOrigin,
  runOriginOf,
  TICKET_FORMAT_VERSION,
} from '../core/order.ts';
import { newRunId } from '../pipeline/new-run.ts';

export function refuseIfFull(inFlight: number): void {
  if (inFlight < LIMITS.queuedRequests.value) return;
  const message = `The queue is full: it has ${LIMITS.queuedRequests.value} requests.`;
  throw new DefectError('limit_exceeded', message, 'Wait for some, or end some with `looksee cancel`.');
}

export function newTicket(order: QueuedRequest, pin: PinnedInputs, backend: RunOrigin['backend']): QueueTicket {
  return { formatVersion: TICKET_FORMAT_VERSION, id: newRunId(), order, pin, origin: runOriginOf(order, backend) };
}
