import { DefectError } from '../core/defect.ts';
import { daemonQueue } from '../daemon/queue-client.ts';
import type { Services } from '../pipeline/services.ts';
import { EmbeddedQueue } from '../queue/embedded.ts';
import type { Queue } from '../queue/queue.ts';

/** The daemon's queue; where there can be no daemon, one that lasts as long as `lifetime`'s process does. */
export function queueForTools(lifetime: Services): Queue {
  const own = new EmbeddedQueue(lifetime.browsers);
  lifetime.signal.addEventListener('abort', () => own.stop());
  const either = <Result>(use: (queue: Queue) => Promise<Result>) =>
    use(daemonQueue).catch((error) => {
      if (error instanceof DefectError && error.defect.code === 'queue_unavailable') return use(own);
      throw error;
    });
  return {
    submit: (order, context) => either((queue) => queue.submit(order, context)),
    resume: (context) => either((queue) => queue.resume(context)),
    cancel: daemonQueue.cancel,
  };
}
