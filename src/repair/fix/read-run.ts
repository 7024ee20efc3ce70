import fs from 'node:fs/promises';
import path from 'node:path';
import { checksAnAttempt } from '../../core/attempt.ts';
import type { Capture } from '../../core/capture.ts';
import type { Finding } from '../../core/finding.ts';
import { type Cell, checkedCells, finalAttempts, type Run } from '../../core/run.ts';
import { swallow } from '../../host/debug-log.ts';
import { unlessMissing } from '../../host/files.ts';
import type { RunStore } from '../../store/runs.ts';

/** A failure of the whole change, such as a broken build, has the flow "". */
export const flowOfFinding = ({ flow = '' }: Finding): string => flow;
export const failuresIn = ({ findings }: Run): Finding[] =>
  findings.filter(({ blocking, code }) => blocking && code !== 'source_edit_blocked');
export const failuresOfFlow = (run: Run, flow: string) => failuresIn(run).filter((one) => flowOfFinding(one) === flow);
export const cellsOfFlow = (run: Run, flow: string): Cell[] => checkedCells(run).filter((cell) => cell.flow === flow);

/** The capture that tells most about a flow: one that failed, else the first. */
export function captureOf(run: Run, flow: string): Capture | undefined {
  const captures = cellsOfFlow(run, flow).flatMap((cell) => finalAttempts(cell));
  return captures.find(({ outcome }) => outcome === 'failed') ?? captures[0];
}

export async function readArtifact(store: RunStore, run: Run, file: string | undefined): Promise<Buffer | undefined> {
  return file === undefined ? undefined : unlessMissing(fs.readFile(path.join(store.folder(run.id), file)));
}

/** The latest time that the flow passed with the steps that it had when it failed. */
export async function lastGreen(store: RunStore, before: Run, flow: string): Promise<Capture | undefined> {
  const failed = captureOf(before, flow);
  const isGreen = ({ outcome, healed, steps }: Capture) =>
    outcome === 'passed' && !healed && (failed?.steps ?? []).every(({ target }, at) => steps[at]?.target === target);
  for (const id of [before.id, ...(await store.ids())]) {
    const run = await store.read(id).catch(swallow);
    const isCandidate = run && checksAnAttempt(run) && id !== before.id;
    const green = run && !isCandidate && cellsOfFlow(run, flow)[0]?.captures.find(isGreen);
    if (green) return green;
  }
  return undefined;
}
