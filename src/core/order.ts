import type { RunRequest, VerifyRequest } from './request.ts';

/** A request as a queue takes it. */
export type Order = (
  | { kind: 'run'; request: RunRequest }
  | { kind: 'verify'; request: VerifyRequest; accept?: boolean }
) & {
  /** The name of whoever asks. */
  session?: string;
  lane?: string;
  /** Which try at the same work this is, from 1. */
  attempt?: number;
  /** The time within which it must have a verdict, waiting included. */
  deadlineMs?: number;
};

/** Who asked for a run, and where it ran. */
export interface Origin {
  session?: string;
  lane?: string;
  attempt: number;
  /** `direct`: in the process that was asked, with no queue. */
  backend: 'direct' | 'embedded' | 'redis';
  /** The worker that ran it, in server mode. */
  worker?: string;
  queuedAt?: string;
  deadline?: string;
}
