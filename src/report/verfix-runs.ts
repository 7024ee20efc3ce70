import path from 'node:path';
import { z } from 'zod';
import type { Capture } from '../core/capture.ts';
import { DefectError } from '../core/defect.ts';
import type { Finding } from '../core/finding.ts';
import { DEFAULTS } from '../core/limits.ts';
import { RUN_FORMAT_VERSION, type Run } from '../core/run.ts';
import { exists, readText } from '../host/files.ts';
import type { VerfixRecord } from './verfix-record.ts';

const text = z.string().catch('');
const amount = z.number().catch(0);
const optionalText = z.string().optional().catch(undefined);
const listOf = <Shape extends z.ZodRawShape>(shape: Shape) => z.array(z.looseObject(shape)).default([]);

/** Only what Looksee reads is checked. The rest is kept as Verfix wrote it. */
const recordSchema = z.looseObject({
  executionId: z.string(),
  passed: z.boolean(),
  status: text,
  task: text,
  url: text,
  mode: text,
  duration_ms: amount,
  retry_count: amount,
  events: listOf({ type: text, timestamp: text, message: text }),
  assertions: listOf({ type: text, passed: z.boolean(), error: optionalText, flow_name: optionalText }),
  console_logs: listOf({ type: text, text, timestamp: text, source_url: optionalText }),
  network_requests: listOf({ url: text, method: text, status: amount, timing_ms: amount, timestamp: text }),
  error: optionalText,
  created_at: text,
  completed_at: optionalText,
});

/** The record's own paths are those of the folder that it was written in, which may have moved. */
async function findArtifacts(stem: string): Promise<VerfixRecord['artifacts']> {
  const ifThere = async (ending: string) => ((await exists(stem + ending)) ? stem + ending : undefined);
  return {
    screenshot: await ifThere('.png'),
    failed_screenshot: await ifThere('_failed.png'),
    trace: await ifThere('_trace.zip'),
    dom_snapshot: await ifThere('.html'),
    har: `${stem}.har`,
    console_log: `${stem}_console.json`,
    network_log: `${stem}_network.json`,
    page_state: `${stem}_page_state.json`,
  };
}

/** A run that Verfix itself stored, as flat files; undefined if there is none. */
export async function readVerfixRun(runsRoot: string, id: string): Promise<VerfixRecord | undefined> {
  const stem = path.join(runsRoot, id);
  const stored = await readText(`${stem}.json`);
  if (stored === undefined) return undefined;
  let record: z.infer<typeof recordSchema>;
  try {
    record = recordSchema.parse(JSON.parse(stored));
  } catch {
    throw new DefectError('artifact_not_found', `The record of ${id} is damaged.`, 'Run the check again.');
  }
  const verdict = record.passed ? 'passed' : 'failed';
  return { verdict, defects: [], ...record, artifacts: await findArtifacts(stem) } as unknown as VerfixRecord;
}

/** Verfix stores no findings: only its assertions, and the error of a step that ended the run. */
function verfixFindings({ assertions, error }: VerfixRecord): Finding[] {
  const findings = assertions
    .filter(({ passed }) => !passed)
    .map(({ type, error: reason, failure_type, flow_name }): Finding => {
      const code = failure_type ?? 'assertion_failed';
      return { code, blocking: true, summary: reason ?? `${type} failed`, hint: '', flow: flow_name, assertion: type };
    });
  if (!error || findings.some(({ summary }) => summary === error)) return findings;
  return [...findings, { code: 'assertion_failed', blocking: true, summary: error, hint: '' }];
}

function verfixCapture(record: VerfixRecord, outcome: Capture['outcome']): Capture {
  const { screenshot, failed_screenshot, trace, dom_snapshot } = record.artifacts;
  const besideFolder = (file?: string) => file && `../${path.basename(file)}`;
  const startedAt = Date.parse(record.created_at);
  return {
    side: 'head',
    round: 1,
    attempt: 1,
    size: DEFAULTS.viewport,
    outcome,
    startedAt,
    durationMs: record.duration_ms,
    // These are only counted: the record's own events are what is shown.
    steps: record.events
      .filter(({ type }) => type === 'action' || type === 'navigation')
      .map(({ type, message }) => ({ action: type, target: message, status: 'passed', at: startedAt, durationMs: 0 })),
    assertions: record.assertions.map(({ duration_ms, details = {}, ...one }) => ({
      ...one,
      details,
      durationMs: duration_ms,
    })),
    console: [],
    requests: [],
    omitted: { console: 0, requests: 0 },
    findings: [],
    defects: [],
    artifacts: {
      screenshot: besideFolder(failed_screenshot ?? screenshot),
      trace: besideFolder(trace),
      dom: besideFolder(dom_snapshot),
    },
  };
}

/** Verfix's run as one of ours, with one flow, so that every presenter can show it. Its logs stay in the record. */
export function fromVerfixRecord(id: string, record: VerfixRecord): Run {
  const isRunning = record.status === 'running';
  const verdict = isRunning ? 'unverified' : record.verdict;
  const { task, url, mode, defects } = record;
  return {
    formatVersion: RUN_FORMAT_VERSION,
    id,
    kind: 'run',
    status: isRunning ? 'running' : 'done',
    pid: 0,
    createdAt: record.created_at,
    completedAt: record.completed_at,
    durationMs: record.duration_ms,
    task,
    url,
    mode,
    rounds: 1,
    retryCount: record.retry_count,
    cells: [{ key: '', flow: task, viewport: DEFAULTS.viewport.name, captures: [verfixCapture(record, verdict)] }],
    findings: verfixFindings(record),
    defects,
    warnings: [],
    verdict,
  };
}
