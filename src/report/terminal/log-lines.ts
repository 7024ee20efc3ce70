import { oneLine, plainText, plural } from '../../core/text.ts';
import {
  isFailedRequest,
  type LoggedMessage,
  type LoggedRequest,
  type LoggedStep,
  type ShownLogs,
  type TimelineEntry,
} from '../run-logs.ts';
import type { Colors } from './output.ts';

function messageLine({ type, text, source_url, line }: LoggedMessage, { dim, red, yellow }: Colors): string {
  const paint = type === 'error' ? red : type === 'warning' ? yellow : dim;
  const source = source_url ? dim(` ${oneLine(line ? `${source_url}:${line}` : source_url)}`) : '';
  // Indented, a page's own lines cannot pass for entries.
  return `${paint(oneLine(type).padEnd(7))} ${plainText(text).replaceAll('\n', '\n        ')}${source}`;
}

function requestLine(request: LoggedRequest, { dim, green, red }: Colors): string {
  const { method, url, status, timing_ms, outcome, error } = request;
  const paint = isFailedRequest(request) ? red : status ? green : dim;
  const note = oneLine([`${timing_ms} ms`, outcome, error].filter(Boolean).join(', '));
  return `${paint(String(status || '---').padEnd(7))} ${oneLine(`${method} ${url}`)} ${dim(note)}`;
}

function stepLine({ flow, message, status, error }: LoggedStep, { cyan, dim, red }: Colors): string {
  const reason = error ? dim(` ${oneLine(`${status}: ${error}`)}`) : '';
  const paint = status === 'failed' ? red : cyan;
  return `${paint('step'.padEnd(7))} ${oneLine(flow ? `${flow}: ${message}` : message)}${reason}`;
}

export function logLines(
  { console_logs, network_requests, failed_requests = [] }: ShownLogs,
  colors: Colors,
): string[] {
  const lines = (console_logs ?? []).map((message) => messageLine(message, colors));
  if (console_logs) lines.push(colors.dim(plural(console_logs.length, 'console message')));
  if (!network_requests) return lines;
  const total = `${plural(network_requests.length, 'request')}, ${failed_requests.length} failed`;
  return [...lines, ...network_requests.map((request) => requestLine(request, colors)), colors.dim(total)];
}

function entryLine(entry: TimelineEntry, colors: Colors): string {
  if (entry.kind === 'step') return stepLine(entry, colors);
  return entry.kind === 'console' ? messageLine(entry, colors) : requestLine(entry, colors);
}

export function timelineLines(entries: TimelineEntry[], colors: Colors): string[] {
  const [first] = entries;
  if (!first) return [colors.dim('No entries.')];
  const offset = ({ t }: TimelineEntry) => `+${((Date.parse(t) - Date.parse(first.t)) / 1000).toFixed(3)}s`;
  return entries.map((entry) => `${colors.dim(offset(entry).padStart(9))} ${entryLine(entry, colors)}`);
}
