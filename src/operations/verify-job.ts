import type { Context } from '../core/context.ts';
import type { Order, Pin } from '../core/order.ts';
import type { Job } from '../pipeline/pipeline.ts';
import { conductVerification } from '../pipeline/verify/conduct.ts';
import { prepareVerification } from '../pipeline/verify/prepare.ts';

export async function verifyJob(
  { request, accept = false }: Order & { kind: 'verify' },
  pin: Pin,
  context: Context,
): Promise<Job> {
  const { verification, ...job } = await prepareVerification(request, accept, pin, context);
  return { kind: 'verify', ...job, request, rounds: 1, conduct: (runner) => conductVerification(runner, verification) };
}
