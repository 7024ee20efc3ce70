import type { Config } from '../core/config.ts';
import { runOrder } from '../pipeline/jobs/requests.ts';
import type { Services } from '../pipeline/services.ts';
import { withholdingKeys } from './agent/environment.ts';
import type { Verifier } from './check.ts';

export function verifierFor(services: Services, config: Config, session: string, deadline?: number): Verifier {
  // The caller tells what matters of these runs, which are many.
  const quiet: Services = { ...services, env: withholdingKeys(services.env, config), emit() {} };
  return async (request, labels, amend) => {
    const { run } = await runOrder({ kind: 'verify', request, session, deadline, ...labels }, quiet, amend);
    services.signal.throwIfAborted();
    return run;
  };
}
