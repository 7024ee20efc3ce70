import { z } from 'zod';
import { isFailedRequest, narrowLogs, type TimelineEntry, timelineOf } from '../../store/run-logs.ts';
import type { RunStore } from '../../store/runs.ts';
import { openRun } from './run-files.ts';

const PAGE = 200;

export const timelineQuerySchema = z.object({
  q: z.string().max(200).optional(),
  show: z.enum(['step', 'console', 'network', 'problem']).optional(),
  offset: z.coerce.number().int().min(0).default(0),
});

export interface Moment {
  kind: TimelineEntry['kind'];
  /** Since the first thing that the run recorded. */
  at_ms: number;
  /** A step's flow, a message's level, or a request's method and status. */
  label: string;
  text: string;
  note?: string;
  duration_ms?: number;
  problem: boolean;
}

export interface Timeline {
  moments: Moment[];
  total: number;
  limit: number;
}

function describe(entry: TimelineEntry): Omit<Moment, 'kind' | 'at_ms'> {
  if (entry.kind === 'console') {
    return { label: entry.type, text: entry.text, note: entry.source_url, problem: entry.type === 'error' };
  }
  if (entry.kind === 'step') {
    const { flow, type, message, error, duration_ms, status } = entry;
    return { label: flow ?? type, text: message, note: error, duration_ms, problem: status === 'failed' };
  }
  const { method, status, outcome, url, error, timing_ms } = entry;
  const label = `${method} ${status || (outcome ?? 'dropped')}`;
  return { label, text: url, note: error, duration_ms: timing_ms, problem: isFailedRequest(entry) };
}

export async function runTimeline(
  store: RunStore,
  id: string,
  { q, show, offset }: z.infer<typeof timelineQuerySchema>,
): Promise<Timeline> {
  const { record } = await openRun(store, id);
  const start = Date.parse(timelineOf(narrowLogs(record, {}))[0]?.t ?? '');
  const moments = timelineOf(narrowLogs(record, { filter: q }))
    .map((entry): Moment => ({ kind: entry.kind, at_ms: Date.parse(entry.t) - start || 0, ...describe(entry) }))
    .filter(({ kind, problem }) => !show || (show === 'problem' ? problem : kind === show));
  return { moments: moments.slice(offset, offset + PAGE), total: moments.length, limit: PAGE };
}
