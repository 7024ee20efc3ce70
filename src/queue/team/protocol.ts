import { createHmac } from 'node:crypto';
import { z } from 'zod';
import { type Defect, DefectError } from '../../core/defect.ts';
import { orderSchema, type PinnedInputs, type QueueTicket } from '../../core/order.ts';
import type { Run } from '../../core/run.ts';

/** Raised when a client, a server and a worker of different releases can no longer work together. */
export const PROTOCOL = 1;
export const QUEUE_NAME = 'looksee';
export const HEARTBEAT_MS = 1000;
/** A worker that is silent for this long is taken for dead. */
export const SILENCE_MS = 10_000;
/** How long Redis or the server may be away, as for a restart, before a client is told. */
export const GRACE_MS = 15_000;
/** The stage of a request that nobody is there to take. */
export const NO_WORKER = 'queued: no worker is connected';

const objectId = z.string().regex(/^[0-9a-f]{40,64}$/);
const revision = z.looseObject({ tree: objectId, label: z.string() });
const pinSchema = z.looseObject({
  config: z.looseObject({}),
  warnings: z.array(z.string()),
  change: z.looseObject({ head: revision, base: revision.optional() }).optional(),
});

export const submissionSchema = z.object({
  protocol: z.literal(PROTOCOL, "is not this server's: use the same release of Looksee on both"),
  order: orderSchema,
  pin: z.custom<PinnedInputs>((value) => pinSchema.safeParse(value).success),
  project: z.object({
    key: z.string().regex(/^[0-9a-f]{12}$/),
    name: z.string().min(1).max(200),
    /** The project's folder within the bundle's tree. */
    path: z.string().refine((text) => !text.split(/[/\\]/).includes('..')),
  }),
  /** The trees in the bundle, the head's last; none where the request needs no files. */
  trees: z.array(objectId).max(2),
  variables: z.record(z.string(), z.string()),
});

export type Submission = z.infer<typeof submissionSchema>;

export interface TeamTicket extends QueueTicket, Pick<Submission, 'project' | 'trees' | 'variables'> {
  /** Counts the times that it was given to a worker, so that an earlier one is told to stop. */
  claim: number;
  deaths: number;
}

/** All that Redis holds of a request. */
export interface Dispatch {
  id: string;
  server: string;
  key: string;
}

export interface RequestStatus {
  status: Run['status'];
  stage?: string;
  /** Why it cannot start, where waiting may not help. */
  obstacle?: Defect;
  /** An ended run's page, from the server's address. */
  page?: string;
}

/** It travels in a header, a cookie and an address. */
export function checkToken(token: string): string {
  if (/^[ -~]+$/.test(token)) return token;
  const message = 'LOOKSEE_TOKEN has a character that is not printable ASCII.';
  throw new DefectError('invalid_arguments', message, 'Use letters and digits, as `openssl rand -hex 24` gives.');
}

/** Opens one request to a worker. It runs the project's code, so it is not given the server's token. */
export const workKey = (token: string, id: string): string =>
  createHmac('sha256', token).update(`work/${id}`).digest('base64url');
