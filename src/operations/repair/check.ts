import type { Services } from '../../pipeline/services.ts';
import type { Verifier } from '../../repair/check.ts';
import { runOrder } from '../queue/run-order.ts';

export function verifierFor(services: Services, session: string, deadline?: number): Verifier {
  // The caller tells what matters of these runs, which are many.
  const quiet: Services = { ...services, emit() {} };
  return async (request, labels) => {
    const { run } = await runOrder({ kind: 'verify', request, session, deadline, ...labels }, quiet);
    services.signal.throwIfAborted();
    return run;
  };
}
