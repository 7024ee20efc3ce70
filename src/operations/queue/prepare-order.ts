import type { Context } from '../../core/context.ts';
import type { PinnedInputs, QueuedRequest } from '../../core/order.ts';
import type { Preparer } from '../../queue/queue.ts';

/** Each kind loads only its own half of the pipeline. */
export const preparer: Preparer = {
  async pin(order: QueuedRequest, context: Context): Promise<PinnedInputs> {
    if (order.kind === 'run') return (await import('../run-job.ts')).pinRun(order.request, context);
    return (await import('../../pipeline/verify/pin.ts')).pinVerification(order.request, context);
  },

  async job(order, pin, context) {
    if (order.kind === 'run') return (await import('../run-job.ts')).runJob(order.request, pin, context);
    return (await import('../verify-job.ts')).verifyJob(order, pin, context);
  },
};
