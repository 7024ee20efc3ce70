import { randomId } from '../config/variables.ts';
import type { QueueTicket, RunOrigin } from '../core/order.ts';
import { RUN_FORMAT_VERSION, type Run } from '../core/run.ts';

/** A run's id and origin, where they were settled before it began. */
export interface RunIdentity {
  id: string;
  origin: RunOrigin;
}

export const newRunId = (): string => `exec_${Date.now()}_${randomId(6)}`;

export function emptyRun(about: RunIdentity & Pick<Run, 'kind' | 'task'> & Partial<Run>): Run {
  return {
    formatVersion: RUN_FORMAT_VERSION,
    status: 'running',
    pid: process.pid,
    createdAt: new Date().toISOString(),
    durationMs: 0,
    url: '',
    mode: 'strict',
    rounds: 1,
    retryCount: 0,
    cells: [],
    findings: [],
    defects: [],
    warnings: [],
    verdict: 'unverified',
    ...about,
  };
}

/** How a request stands in the store until its turn comes. Addresses are left out, as they may hold a login. */
export function queuedRun({ id, origin, order, pin }: QueueTicket): Run {
  const { head, base } = pin.change ?? {};
  const task =
    order.kind === 'run'
      ? (order.request.task ?? 'the flows')
      : [head?.label, base?.label].filter(Boolean).join(' against ') || 'two running apps';
  const { url, baseUrl, headUrl, ...rest } = order.request as Record<string, unknown>;
  const request = url || baseUrl || headUrl ? undefined : rest;
  return emptyRun({ id, origin, kind: order.kind, task, request, status: 'queued', tree: head?.tree });
}
