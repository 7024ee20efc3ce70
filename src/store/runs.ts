import fs from 'node:fs/promises';
import path from 'node:path';
import { DefectError, INTERRUPTED } from '../core/defect.ts';
import { LIMITS } from '../core/limits.ts';
import { RUN_FORMAT_VERSION, type Run } from '../core/run.ts';
import { readText, unlessMissing, writeWhole } from '../host/files.ts';
import { isAlive } from '../host/processes.ts';
import { removeFolder } from '../host/scratch.ts';

const RUN_ID = /^exec_\d+_[a-z0-9]+/;
/** Marks a run in progress, so that pruning need not read every record. */
const OWNER_FILE = 'owner';
const STAGE_FILE = 'stage';

/** The runs of one project: a folder each, with `run.json` beside the artifacts. */
export class RunStore {
  readonly root: string;

  constructor(workDir: string) {
    this.root = path.join(workDir, 'runs');
  }

  folder(id: string): string {
    return path.join(this.root, id);
  }

  async write(run: Run): Promise<void> {
    const owner = path.join(this.folder(run.id), OWNER_FILE);
    if (run.status === 'running') await writeWhole(owner, String(run.pid));
    await writeWhole(path.join(this.folder(run.id), 'run.json'), JSON.stringify(run));
    if (run.status !== 'running') await fs.rm(owner, { force: true });
  }

  /** Notes what a run in progress is doing, for another process to read. */
  writeStage(id: string, stage: string): Promise<void> {
    return writeWhole(path.join(this.folder(id), STAGE_FILE), stage);
  }

  readStage(id: string): Promise<string | undefined> {
    return readText(path.join(this.folder(id), STAGE_FILE));
  }

  /** Undefined if there is no such run. A run whose process died reads as interrupted. */
  async read(id: string): Promise<Run | undefined> {
    if (RUN_ID.exec(id)?.[0] !== id) return undefined;
    const text = await readText(path.join(this.folder(id), 'run.json'));
    if (text === undefined) return undefined;
    const run = parseRun(id, text);
    if (run.status !== 'running' || isAlive(run.pid)) return run;
    return { ...run, status: 'interrupted', verdict: 'unverified', defects: [...run.defects, INTERRUPTED] };
  }

  /** The ids of everything in the folder, Verfix's own runs included, newest first. */
  async ids(): Promise<string[]> {
    const names = (await unlessMissing(fs.readdir(this.root))) ?? [];
    return [...new Set(names.flatMap((name) => RUN_ID.exec(name) ?? []))].sort().reverse();
  }

  /** Removes our oldest finished runs. Verfix's runs, and runs in progress, stay. */
  async prune(): Promise<void> {
    const names = (await unlessMissing(fs.readdir(this.root))) ?? [];
    const folders = names.filter((name) => RUN_ID.exec(name)?.[0] === name).sort();
    for (const id of folders.slice(0, -LIMITS.keptRuns.value)) {
      const owner = await readText(path.join(this.folder(id), OWNER_FILE));
      if (owner && isAlive(Number(owner))) continue;
      if (!(await unlessMissing(fs.stat(path.join(this.folder(id), 'run.json'))))) continue;
      const files = names.filter((name) => name.startsWith(id));
      await Promise.all(files.map((name) => removeFolder(path.join(this.root, name))));
    }
  }
}

function parseRun(id: string, text: string): Run {
  let run: Run;
  try {
    run = JSON.parse(text);
  } catch {
    throw new DefectError('artifact_not_found', `The record of ${id} is damaged.`, 'Run the check again.');
  }
  if (run.formatVersion === RUN_FORMAT_VERSION) return run;
  throw new DefectError(
    'unsupported',
    `${id} is stored in format ${run.formatVersion}, which this Looksee does not know.`,
    'Open it with the newer Looksee that wrote it.',
  );
}
