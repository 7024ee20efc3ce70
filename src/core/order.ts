import { z } from 'zod';
import type { Change } from './change.ts';
import type { Config, Flow } from './config.ts';
import type { Intent, VisualChoice } from './judgement.ts';
import { LIMITS } from './limits.ts';
import { option } from './options.ts';
import { runRequestSchema, verifyRequestSchema } from './request.ts';
import { nonEmpty } from './target.ts';

const name = nonEmpty.max(80, 'must be at most 80 characters');
export const deadlineSchema = z.number().int().min(1).max(LIMITS.deadlineMs.value);

export const labelsSchema = z.strictObject({
  session: option(name, 'Who asks, as the dashboard shows it; `LOOKSEE_SESSION` by default.', { value: '<name>' }),
  lane: option(name, 'Count this as an attempt of that lane, and say what to do next.', { value: '<name>' }),
  attempt: z.number().int().min(1).optional().describe('Which try at the same work this is.'),
  repeats: nonEmpty.optional().describe('The run that this asks for again.'),
  deadline: option(deadlineSchema, 'The time within which it must have a verdict, in ms, waiting included.'),
});

export const orderSchema = z.discriminatedUnion('kind', [
  labelsSchema.extend({ kind: z.literal('run'), request: runRequestSchema }),
  labelsSchema.extend({ kind: z.literal('verify'), request: verifyRequestSchema, accept: z.boolean().optional() }),
]);

/** A request as a queue takes it. */
export type QueuedRequest = z.infer<typeof orderSchema> & Pick<RunOrigin, 'checksRepair'>;

/** What a request read from the project when it was made. Edits while it waits change nothing of it. */
export interface PinnedInputs {
  config: Config;
  warnings: string[];
  visual: VisualChoice;
  change?: Change;
  baseConfig?: Config;
  intent?: Intent;
  /** Paths that an earlier run found, which are played whether or not they lead to changed code. */
  paths?: Flow[];
}

/** Who asked for a run, and where it ran. */
export interface RunOrigin {
  session?: string;
  lane?: string;
  attempt: number;
  /** A fix or a sprint asked. No schema has this key, so no request from outside can claim it. */
  checksRepair?: boolean;
  /** `direct`: in the process that was asked, with no queue. */
  backend: 'direct' | 'embedded' | 'redis';
  /** The worker that ran it, in server mode. */
  worker?: string;
  queuedAt?: string;
  deadline?: string;
}

export const TICKET_FORMAT_VERSION = 1;

/** All that a waiting request needs to be run by another process, but for its environment, which holds secrets. */
export interface QueueTicket {
  formatVersion: typeof TICKET_FORMAT_VERSION;
  id: string;
  order: QueuedRequest;
  pin: PinnedInputs;
  origin: RunOrigin;
}

export function runOriginOf(order: QueuedRequest, backend: RunOrigin['backend']): RunOrigin {
  const { session, lane, attempt = 1, checksRepair = false } = order;
  const isQueued = backend !== 'direct';
  const limit = order.deadline ?? (isQueued ? LIMITS.defaultDeadlineMs.value : undefined);
  const iso = (inMs: number) => new Date(Date.now() + inMs).toISOString();
  return {
    session,
    lane,
    attempt,
    checksRepair,
    backend,
    queuedAt: isQueued ? iso(0) : undefined,
    deadline: limit === undefined ? undefined : iso(limit),
  };
}
