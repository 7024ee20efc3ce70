import fs from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { readText, writeWhole } from '../host/files.ts';

export const BASELINE_NAME = 'verify-baseline.json';

const baselineSchema = z.object({ head: z.string().nullable(), files: z.record(z.string(), z.string()) });

/** The commit, and the digest of each uncommitted file, when a repair loop began. */
export type Baseline = z.infer<typeof baselineSchema>;

export async function readBaseline(workDir: string): Promise<Baseline | 'missing' | 'corrupt'> {
  const text = await readText(path.join(workDir, BASELINE_NAME));
  if (text === undefined) return 'missing';
  try {
    return baselineSchema.parse(JSON.parse(text));
  } catch {
    return 'corrupt';
  }
}

export function writeBaseline(workDir: string, baseline: Baseline): Promise<void> {
  return writeWhole(path.join(workDir, BASELINE_NAME), JSON.stringify(baseline));
}

/** Ends the repair loop: the next run takes a new baseline. */
export function removeBaseline(workDir: string): Promise<void> {
  return fs.rm(path.join(workDir, BASELINE_NAME), { force: true });
}
