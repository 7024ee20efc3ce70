import type { Project } from '../config/project.ts';
import { checksAnAttempt } from '../core/attempt.ts';
import { DefectError } from '../core/defect.ts';
import { isInFlight, type Run } from '../core/run.ts';
import { clip } from '../core/text.ts';
import { RunStore } from '../store/runs.ts';
import { type RunLogs, runLogs } from './run-logs.ts';
import type { VerfixRecord } from './verfix-record.ts';
import { fromVerfixRecord, readVerfixRun } from './verfix-runs.ts';

export interface FoundRun {
  run: Run;
  runsRoot: string;
  /** For a run that Verfix stored: its record, as it was written. */
  verfix?: VerfixRecord;
}

export function storedLogs({ run, runsRoot, verfix }: FoundRun): RunLogs {
  if (!verfix) return runLogs(run, runsRoot);
  return { steps: verfix.events, messages: verfix.console_logs, requests: verfix.network_requests };
}

/** Reads one of `store.ids()`; undefined where only stray files bear the id. */
export async function readStoredRun(store: RunStore, id: string): Promise<FoundRun | undefined> {
  const run = await store.read(id);
  if (run) return { run, runsRoot: store.root };
  const verfix = await readVerfixRun(store.root, id);
  return verfix && { run: fromVerfixRecord(id, verfix), runsRoot: store.root, verfix };
}

/**
 * The runs that have ended, newest first. An interrupted one counts, or an older pass would stand in for it. The check of
 * a fix or a lane does not, or its pass would be taken for the checkout's.
 */
export async function* finishedRuns({ workDir }: Project): AsyncGenerator<FoundRun> {
  const store = new RunStore(workDir);
  for (const id of await store.ids()) {
    const found = await readStoredRun(store, id);
    if (found && !isInFlight(found.run) && !checksAnAttempt(found.run)) yield found;
  }
}

/** The run with this id, or else the newest that has ended and is not of the kind `except`. */
export async function findRun(project: Project, id?: string, except?: Run['kind']): Promise<FoundRun> {
  if (id === undefined) {
    for await (const newest of finishedRuns(project)) if (newest.run.kind !== except) return newest;
    throw new DefectError('artifact_not_found', 'No finished run is stored in this project.', 'Run a check first.');
  }
  const store = new RunStore(project.workDir);
  const found = (await store.ids()).includes(id) ? await readStoredRun(store, id) : undefined;
  if (found) return found;
  const hint = 'Give the id of a stored run: `looksee list` shows them, as does the tool verify_list.';
  throw new DefectError('artifact_not_found', `No stored run has the id "${clip(id, 80)}".`, hint);
}

/** The `verify` run with this id, or else the newest that has ended. */
export async function findVerifyRun(project: Project, id?: string): Promise<Run> {
  for await (const { run } of id ? [await findRun(project, id)] : finishedRuns(project)) {
    if (run.kind === 'verify') return run;
  }
  const message = id ? `${id} is not a run of \`verify\`.` : 'No run of `verify` is stored in this project.';
  throw new DefectError('artifact_not_found', message, 'Run `looksee verify` first.');
}
