import type { Context } from '../../core/context.ts';
import { DefectError } from '../../core/defect.ts';
import type { PinnedInputs, QueuedRequest } from '../../core/order.ts';
import { RunStore } from '../../store/runs.ts';
import type { Job } from '../pipeline.ts';
import { runVerification } from '../verify/run-verification.ts';
import { prepareVerification } from './prepare.ts';

export async function verifyJob(
  { request, accept = false, repeats }: QueuedRequest & { kind: 'verify' },
  pin: PinnedInputs,
  context: Context,
): Promise<Job> {
  const runbook = pin.change && pin.config.runbook;
  const isNative = runbook?.modality === 'native';
  if (isNative && (request.requireCoverage || request.video)) {
    const message = 'Neither coverage nor a video can be had of a native app.';
    throw new DefectError('unsupported', message, 'Leave --require-coverage and --video out.');
  }
  const execute = isNative ? (await import('../native/run-verification.ts')).runNativeVerification : runVerification;
  const { verification, ...job } = await prepareVerification(request, accept, pin, context);
  if (accept && repeats) {
    // The base, a setting or a running app may have changed since.
    const earlier = await new RunStore(job.project.workDir).read(repeats);
    verification.accepting.shown = earlier?.findings.map(({ digest }) => digest) ?? [];
  }
  const configs = [pin.config, pin.baseConfig];
  return {
    kind: 'verify',
    ...job,
    configs,
    request,
    rounds: 1,
    isNative,
    execute: (runner) => execute(runner, verification),
  };
}
