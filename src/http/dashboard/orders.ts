import { z } from 'zod';
import { openRepository } from '../../app/repository.ts';
import { snapshotWorkingTree } from '../../app/snapshot.ts';
import { checksAnAttempt } from '../../core/attempt.ts';
import type { Context } from '../../core/context.ts';
import { DefectError } from '../../core/defect.ts';
import type { QueuedRequest } from '../../core/order.ts';
import { runRequestSchema, verifyRequestSchema } from '../../core/request.ts';
import type { Run } from '../../core/run.ts';

const SESSION = 'dashboard';

/** What the page may ask for. Options that write files are left to the command line. */
export const launchSchema = z.discriminatedUnion('kind', [
  z.strictObject({
    kind: z.literal('verify'),
    request: verifyRequestSchema.pick({ flow: true, base: true, criteria: true, visual: true }),
  }),
  z.strictObject({
    kind: z.literal('run'),
    request: runRequestSchema.pick({ flow: true, url: true, criteria: true, visual: true }),
  }),
]);

export const launchOrder = (launch: z.infer<typeof launchSchema>): QueuedRequest => ({ ...launch, session: SESSION });

/** The same request, as its next attempt. */
export function repeatOrder(run: Run): QueuedRequest {
  if (!run.request || run.kind === 'look') {
    const message = 'This run did not record what it was asked, so it cannot be repeated.';
    throw new DefectError('unsupported', message, 'Start a new check.');
  }
  const { session = SESSION, lane, attempt = 1 } = run.origin ?? {};
  return {
    checksRepair: checksAnAttempt(run) || undefined,
    kind: run.kind,
    request: run.request,
    session,
    lane,
    attempt: attempt + 1,
    repeats: run.id,
  } as QueuedRequest;
}

/** Accepting verifies again, so the files must be those that the person has just looked at. */
export async function acceptOrder(run: Run, context: Context): Promise<QueuedRequest> {
  const order = repeatOrder(run);
  if (order.kind !== 'verify' || !run.findings.some(({ digest, accepted }) => digest && !accepted)) {
    throw new DefectError('unsupported', 'This run has no change to accept.', 'Only `verify` finds changes.');
  }
  const seen = run.targets?.find(({ side }) => side === 'head')?.revision;
  if (seen && order.request.commit)
    return { ...order, request: { ...order.request, commit: seen.commit }, accept: true };
  if (seen && seen.tree !== (await snapshotWorkingTree(context, await openRepository(context)))) {
    const message = 'The files have changed since this run, so accepting now could cover changes that nobody has seen.';
    throw new DefectError('unsupported', message, 'Run it again, look at the result, and accept that.');
  }
  return { ...order, accept: true };
}
