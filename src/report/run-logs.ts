import path from 'node:path';
import type { ConsoleEntry, RequestEntry, StepRecord } from '../core/capture.ts';
import { capturesOf, type Run } from '../core/run.ts';

const iso = (at: number): string => new Date(at).toISOString();

function loggedStep(
  { action, target, status, at, durationMs, reason, screenshot }: StepRecord,
  flow: string,
  folder: string,
) {
  return {
    type: action === 'navigate' ? 'navigation' : 'action',
    timestamp: iso(at),
    message: `${action} ${target}`.trim(),
    flow,
    status,
    duration_ms: durationMs,
    error: reason,
    screenshot: screenshot && path.join(folder, screenshot),
  };
}

function loggedMessage({ type, text, at, sourceUrl, line }: ConsoleEntry) {
  return { type, text, timestamp: iso(at), source_url: sourceUrl, line };
}

function loggedRequest({ url, method, status, durationMs, at, outcome, error }: RequestEntry) {
  const unusual = outcome === 'finished' ? {} : { outcome, error };
  return { url, method, status, timing_ms: durationMs, timestamp: iso(at), ...unusual };
}

export type LoggedStep = ReturnType<typeof loggedStep>;
export type LoggedMessage = ReturnType<typeof loggedMessage>;
export type LoggedRequest = ReturnType<typeof loggedRequest>;

export interface RunLogs {
  steps: LoggedStep[];
  messages: LoggedMessage[];
  requests: LoggedRequest[];
}

/** The head's steps, console messages and requests, as `show` prints them. */
export function runLogs(run: Run, runsRoot: string): RunLogs {
  const captures = capturesOf(run);
  const folder = path.join(runsRoot, run.id);
  return {
    steps: captures.flatMap(({ cell, capture }) => capture.steps.map((step) => loggedStep(step, cell.flow, folder))),
    messages: captures.flatMap(({ capture }) => capture.console.map(loggedMessage)),
    requests: captures.flatMap(({ capture }) => capture.requests.map(loggedRequest)),
  };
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

export function narrowLogs({ steps, messages, requests }: RunLogs, { filter = '', last }: LogFilter): RunLogs {
  const timeOf = ({ timestamp }: { timestamp: string }) => Date.parse(timestamp) || 0;
  const end = [...steps, ...messages, ...requests].reduce((max, one) => Math.max(max, timeOf(one)), 0);
  const narrow = <Entry extends { timestamp: string }>(entries: Entry[], words: (entry: Entry) => unknown[]) =>
    entries
      .filter((entry) => last === undefined || timeOf(entry) >= end - last * 1000)
      .filter((entry) => words(entry).join(' ').toLowerCase().includes(filter.toLowerCase()));
  return {
    steps: narrow(steps, ({ flow, message, error }) => [flow, message, error]),
    messages: narrow(messages, ({ type, text, source_url }) => [type, text, source_url]),
    requests: narrow(requests, ({ method, url, status, error }) => [method, url, status, error]),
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
