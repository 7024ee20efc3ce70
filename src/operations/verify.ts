import { type VerifyRequest, verifyRequestSchema } from '../core/request.ts';
import { runPipeline } from '../pipeline/pipeline.ts';
import type { Runner } from '../pipeline/runner.ts';
import type { Services } from '../pipeline/services.ts';
import { conductVerification } from '../pipeline/verify/conduct.ts';
import { prepareVerification } from '../pipeline/verify/prepare.ts';
import { defineOperation } from './operation.ts';
import { deliver, type StoredRun } from './stored-run.ts';

async function verify(request: VerifyRequest, accept: boolean, services: Services): Promise<StoredRun> {
  const { verification, ...job } = await prepareVerification(request, accept, services);
  const conduct = (runner: Runner) => conductVerification(runner, verification);
  const run = await runPipeline({ kind: 'verify', ...job, rounds: 1, conduct }, services);
  return deliver(run, job.project, services, request.junit);
}

export const verifyOperation = defineOperation({
  name: 'verify',
  description: 'Start the app, compare the change with its base, and say what broke and what moved.',
  input: verifyRequestSchema,
  handler: (request, services) => verify(request, false, services),
});

/** An operation of its own, so that an entrance for agents can leave it out: only a person accepts a change. */
export const acceptOperation = defineOperation({
  name: 'verify',
  description: 'Verify, and record the present changes as intended.',
  input: verifyRequestSchema,
  handler: (request, services) => verify(request, true, services),
});
