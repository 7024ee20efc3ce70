import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { locateProject } from '../config/project.ts';
import type { Context } from '../core/context.ts';
import { DefectError } from '../core/defect.ts';
import { nonEmpty } from '../core/target.ts';
import { RunStore } from '../store/runs.ts';
import { findVerifyRun } from './find-run.ts';
import { defineOperation } from './operation.ts';
import { deliver, type StoredRun } from './stored-run.ts';
import { type VerifyResult, verifyResult } from './verify-result.ts';

/** Clients give up on a call after 60 s. */
const LONGEST_WAIT_S = 48;
const POLL_MS = 150;

export const runId = nonEmpty.describe('From verify_start or verify_list.');

export interface Unfinished {
  run_id: string;
  status: 'running';
  stage: string;
  next: string;
}

/** A `verify` run as it stands now, and what to answer if it has not ended. */
export async function readVerification(id: string, context: Context): Promise<StoredRun & { unfinished?: Unfinished }> {
  const project = await locateProject(context.cwd);
  const stored = await deliver(await findVerifyRun(project, id), project, context);
  if (stored.run.status !== 'running') return stored;
  const stage = (await new RunStore(project.workDir).readStage(id)) ?? 'starting';
  return {
    ...stored,
    unfinished: { run_id: id, status: 'running', stage, next: 'No verdict yet: call again with verify_wait.' },
  };
}

export async function readFinished(id: string, context: Context): Promise<StoredRun> {
  const { unfinished, ...stored } = await readVerification(id, context);
  if (unfinished) throw new DefectError('artifact_not_found', `${id} is still running.`, 'Call verify_wait first.');
  return stored;
}

export const waitOperation = defineOperation({
  name: 'verify_wait',
  description: 'Wait for the verdict and findings. After 48 s it gives the stage instead: call it again.',
  input: z.strictObject({ run_id: runId, seconds: z.number().min(0).optional().describe('Wait less long.') }),
  async handler(
    { run_id, seconds = LONGEST_WAIT_S },
    services,
  ): Promise<(VerifyResult & { status: string; next?: string }) | Unfinished> {
    const deadline = Date.now() + Math.min(seconds, LONGEST_WAIT_S) * 1000;
    for (let told = ''; ; await sleep(POLL_MS, undefined, { signal: services.signal })) {
      const { unfinished, ...stored } = await readVerification(run_id, services);
      if (!unfinished) {
        const result = verifyResult(stored);
        return {
          status: stored.run.status,
          ...result,
          next: result.omitted && 'verify_findings gives what is omitted.',
        };
      }
      if (Date.now() >= deadline) return unfinished;
      if (unfinished.stage !== told) services.emit({ type: 'progress', text: unfinished.stage });
      told = unfinished.stage;
    }
  },
});
