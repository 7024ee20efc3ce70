import path from 'node:path';
import { z } from 'zod';
import { DefectError } from '../core/defect.ts';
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
