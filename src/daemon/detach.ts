import { DefectError } from '../core/defect.ts';
import type { VerifyRequest } from '../core/request.ts';
import type { Services } from '../pipeline/services.ts';
import { reachDaemon } from './connect.ts';
import { ask } from './question.ts';

/** Resolves to the run's id as soon as it has one. `ended` resolves when the run has. */
export async function startHere(
  request: VerifyRequest,
  services: Services,
  ended: () => void = () => {},
): Promise<string> {
  const { verifyOperation } = await import('../operations/verify.ts');
  return new Promise((resolve, reject) => {
    const emit: Services['emit'] = (event) => event.type === 'run_started' && resolve(event.id);
    verifyOperation
      .call(request, { ...services, emit })
      .catch(reject)
      .finally(ended);
  });
}

/** Starts a run that outlives this process, in the daemon even where other commands are told not to use it. */
export async function startDetached(
  request: VerifyRequest,
  services: Services,
  lifetime: AbortSignal,
): Promise<string> {
  const { cwd, env } = services;
  const socket = await reachDaemon(env).catch(() => undefined);
  const answer = socket && (await ask(socket, { type: 'start_verify', cwd, env, request }, services));
  if (answer?.type === 'started') return answer.runId;
  if (answer?.type === 'defect') throw new DefectError(answer.defect.code, answer.defect.message, answer.defect.hint);
  // With no daemon, the run lasts as long as this process does.
  return startHere(request, { ...services, signal: lifetime });
}
