import { z } from 'zod';
import { storedLogs } from '../../report/find-run.ts';
import { isFailedRequest, narrowLogs, type TimelineEntry, timelineOf } from '../../report/run-logs.ts';
import type { RunStore } from '../../store/runs.ts';
import { openRun } from './run-files.ts';

const PAGE = 200;

export const timelineQuerySchema = z.object({
  q: z.string().max(200).optional(),
  show: z.enum(['step', 'console', 'network', 'problem']).optional(),
  offset: z.coerce.number().int().min(0).default(0),
});

export interface TimelineEvent {
  kind: TimelineEntry['kind'];
  /** Since the first thing that the run recorded. */
  at_ms: number;
  flow?: string;
  /** A message's level, or a request's method and status. */
  label?: string;
  text: string;
  note?: string;
  duration_ms?: number;
  problem: boolean;
}

export interface Timeline {
  moments: TimelineEvent[];
  total: number;
  limit: number;
}

function describe(entry: TimelineEntry): Omit<TimelineEvent, 'kind' | 'at_ms'> {
  if (entry.kind === 'console') {
    return { label: entry.type, text: entry.text, note: entry.source_url, problem: entry.type === 'error' };
  }
  if (entry.kind === 'step') {
    const { message, error, duration_ms, status } = entry;
    return { text: message, note: error, duration_ms, problem: status === 'failed' };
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
  const found = await openRun(store, id);
  const start = Date.parse(timelineOf(storedLogs(found))[0]?.t ?? '');
  // Flows run side by side, and a logged message or request does not say whose it is.
  const parts = found.run.cells.map((cell) => ({
    flow: found.verfix ? undefined : cell.flow,
    logs: storedLogs({ ...found, run: { ...found.run, cells: [cell] } }),
  }));
  const moments = parts
    .flatMap(({ flow, logs }) =>
      timelineOf(narrowLogs(logs, { filter: flow?.toLowerCase() === q?.toLowerCase() ? '' : q })).map(
        (entry): TimelineEvent => ({
          kind: entry.kind,
          at_ms: Date.parse(entry.t) - start || 0,
          flow,
          ...describe(entry),
        }),
      ),
    )
    .filter(({ kind, problem }) => !show || (show === 'problem' ? problem : kind === show))
    .sort((one, other) => one.at_ms - other.at_ms);
  return { moments: moments.slice(offset, offset + PAGE), total: moments.length, limit: PAGE };
}
