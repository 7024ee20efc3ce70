import fs from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { readJsonFile } from '../../app/derive/folder.ts';
import { ensureWorkDir, type Project } from '../../config/project.ts';
import { runbookSchema } from '../../core/runbook.ts';
import { writeWhole } from '../../host/files.ts';

/** A failed round. Its output is left out, because a build may print secrets. */
const setbackSchema = z.object({
  reason: z.string(),
  stage: z.string(),
  command: z.string(),
  class: z.enum(['deliverable', 'env', 'ambiguous']),
});

const SCHEMAS = {
  'derived-runbook': z.object({
    formatVersion: z.literal(1),
    /** A hash of every candidate's fingerprint. */
    inputs: z.string(),
    runbook: runbookSchema,
    reason: z.string(),
    /** Why better candidates were passed over, and the tree that they failed on. */
    setbacks: z.array(setbackSchema),
    baseTree: z.string(),
  }),
  'failed-bootstrap': z.object({ formatVersion: z.literal(1), inputs: z.string(), setbacks: z.array(setbackSchema) }),
};

type RecordName = keyof typeof SCHEMAS;
export type BootstrapRecord<Name extends RecordName> = z.infer<(typeof SCHEMAS)[Name]>;
export type RecordedStartFailure = z.infer<typeof setbackSchema>;

export function recordFile({ workDir }: Project, name: RecordName): string {
  return path.join(workDir, `${name}.json`);
}

/** A record that is damaged, or of another format, counts as none: all in it can be found out again. */
export async function readRecord<Name extends RecordName>(
  { workDir }: Project,
  name: Name,
): Promise<BootstrapRecord<Name> | undefined> {
  return SCHEMAS[name].safeParse(await readJsonFile(workDir, `${name}.json`)).data as BootstrapRecord<Name> | undefined;
}

export async function writeRecord<Name extends RecordName>(
  project: Project,
  name: Name,
  record: BootstrapRecord<Name>,
): Promise<void> {
  await ensureWorkDir(project);
  await writeWhole(recordFile(project, name), `${JSON.stringify(record, null, 2)}\n`);
}

export function removeRecord(project: Project, name: RecordName): Promise<void> {
  return fs.rm(recordFile(project, name), { force: true });
}
