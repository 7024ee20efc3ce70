import type { VerfixRecord } from './verfix-record.ts';

export type LoggedStep = VerfixRecord['events'][number];
export type LoggedMessage = VerfixRecord['console_logs'][number];
export type LoggedRequest = VerfixRecord['network_requests'][number];

export interface RunLogs {
  steps: LoggedStep[];
  messages: LoggedMessage[];
  requests: LoggedRequest[];
}

export type TimelineEntry = { t: string } & (
  | ({ kind: 'step' } & LoggedStep)
  | ({ kind: 'console' } & LoggedMessage)
  | ({ kind: 'network' } & LoggedRequest)
);

export interface LogFilter {
  /** A substring, in any case. */
  filter?: string;
  /** Only the seconds before the last thing that the run recorded. */
  last?: number;
}

/** Verfix records no outcome, and gives a dropped request the status 0. */
export function isFailedRequest({ status, outcome }: LoggedRequest): boolean {
  return status >= 400 || outcome === 'dropped' || (status === 0 && outcome === undefined);
}

export function narrowLogs(record: VerfixRecord, { filter = '', last }: LogFilter): RunLogs {
  const { events, console_logs, network_requests } = record;
  const timeOf = ({ timestamp }: { timestamp: string }) => Date.parse(timestamp) || 0;
  const end = [...events, ...console_logs, ...network_requests].reduce((max, one) => Math.max(max, timeOf(one)), 0);
  const narrow = <Entry extends { timestamp: string }>(entries: Entry[], words: (entry: Entry) => unknown[]) =>
    entries
      .filter((entry) => last === undefined || timeOf(entry) >= end - last * 1000)
      .filter((entry) => words(entry).join(' ').toLowerCase().includes(filter.toLowerCase()));
  return {
    steps: narrow(events, ({ flow, message, error }) => [flow, message, error]),
    messages: narrow(console_logs, ({ type, text, source_url }) => [type, text, source_url]),
    requests: narrow(network_requests, ({ method, url, status, error }) => [method, url, status, error]),
  };
}

export function timelineOf({ steps, messages, requests }: RunLogs): TimelineEntry[] {
  return [
    ...steps.map((step) => ({ t: step.timestamp, kind: 'step' as const, ...step })),
    ...messages.map((message) => ({ t: message.timestamp, kind: 'console' as const, ...message })),
    ...requests.map((request) => ({ t: request.timestamp, kind: 'network' as const, ...request })),
  ].sort((one, other) => Date.parse(one.t) - Date.parse(other.t));
}

export interface ShownLogs {
  execution_id: string;
  console_logs?: LoggedMessage[];
  network_requests?: LoggedRequest[];
  failed_requests?: LoggedRequest[];
}
