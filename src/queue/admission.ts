import { DefectError } from '../core/defect.ts';
import { LIMITS } from '../core/limits.ts';
import { type Order, type Origin, originOf, type Pin, TICKET_FORMAT_VERSION, type Ticket } from '../core/order.ts';
import { newRunId } from '../pipeline/new-run.ts';

export function refuseIfFull(inFlight: number): void {
  if (inFlight < LIMITS.queuedRequests.value) return;
  const message = `The queue is full: it has ${LIMITS.queuedRequests.value} requests.`;
  throw new DefectError('limit_exceeded', message, 'Wait for some, or end some with `looksee cancel`.');
}

export function newTicket(order: Order, pin: Pin, backend: Origin['backend']): Ticket {
  return { formatVersion: TICKET_FORMAT_VERSION, id: newRunId(), order, pin, origin: originOf(order, backend) };
}
