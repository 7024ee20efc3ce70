import type { Config } from '../core/config.ts';
import type { PinnedInputs, QueuedRequest } from '../core/order.ts';
import type { VerifyRequest } from '../core/request.ts';
import type { Run } from '../core/run.ts';
import { runOrder } from '../pipeline/jobs/requests.ts';
import type { Services } from '../pipeline/services.ts';
import { withholdingKeys } from './agent/environment.ts';

/**
 * Verifies a commit from the user's own project folder, which has the logins, the variables and the proofs, and keeps
 * the run. It throws a `DefectError` where no run can be started.
 */
export type Verifier = (
  request: VerifyRequest,
  labels: Pick<QueuedRequest, 'lane' | 'attempt'>,
  amend?: (pin: PinnedInputs) => PinnedInputs,
) => Promise<Run>;

export function verifierFor(services: Services, config: Config, session: string, deadline?: number): Verifier {
  // The caller tells what matters of these runs, which are many.
  const quiet: Services = { ...services, env: withholdingKeys(services.env, config), emit() {} };
  return async (request, labels, amend) => {
    const { run } = await runOrder(
      { kind: 'verify', request, session, deadline, checksRepair: true, ...labels },
      quiet,
      amend,
    );
    services.signal.throwIfAborted();
    return run;
  };
}
