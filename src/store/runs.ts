import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { checksAnAttempt } from '../core/attempt.ts';
import type { Environment } from '../core/context.ts';
import { CANCELLED, DefectError, INTERRUPTED } from '../core/defect.ts';
import { LIMITS } from '../core/limits.ts';
import { cutShort, isInFlight, RUN_FORMAT_VERSION, type Run } from '../core/run.ts';
import { exists, readText, unlessMissing, writeWhole } from '../host/files.ts';
import { isAlive } from '../host/processes.ts';
import { removeFolder } from '../host/scratch.ts';
import { QueueFolder } from './queue-folder.ts';
import { unknownFormat } from './records.ts';

const RUN_ID = /^exec_\d+_[a-z0-9]+/;
/** Marks a run in progress, so that pruning need not read every record. */
const OWNER_FILE = 'owner';
/** Marks the check of an attempt. These are many, and are counted apart so that they push out no run of the user's. */
const ATTEMPT_FILE = 'attempt';
const STAGE_FILE = 'stage';
const CLOCK_SLACK_MS = 5000;

export const isRunId = (text: string): boolean => RUN_ID.exec(text)?.[0] === text;

export function keptRuns(env: Environment, usual: number = LIMITS.keptRuns.value): number {
  const asked = Number(env.LOOKSEE_KEPT_RUNS);
  return Number.isInteger(asked) && asked > 0 ? asked : usual;
}

/** The runs of one project: a folder each, with `run.json` beside the artifacts. */
export class RunStore {
  readonly root: string;
  readonly queue: QueueFolder;
  readonly #kept: number;

  constructor(workDir: string, kept: number = LIMITS.keptRuns.value) {
    this.root = path.join(workDir, 'runs');
    this.queue = new QueueFolder(workDir);
    this.#kept = kept;
  }

  folder(id: string): string {
    return path.join(this.root, id);
  }

  async write(run: Run): Promise<void> {
    const owner = path.join(this.folder(run.id), OWNER_FILE);
    if (checksAnAttempt(run)) await writeWhole(path.join(this.folder(run.id), ATTEMPT_FILE), '');
    if (isInFlight(run)) await writeWhole(owner, String(run.pid));
    await writeWhole(path.join(this.folder(run.id), 'run.json'), JSON.stringify(run));
    if (!isInFlight(run)) await Promise.all([fs.rm(owner, { force: true }), this.queue.remove(run.id, 'cancel')]);
  }

  /** Notes what a run in progress is doing, for another process to read. */
  writeStage(id: string, stage: string): Promise<void> {
    return writeWhole(path.join(this.folder(id), STAGE_FILE), stage);
  }

  readStage(id: string): Promise<string | undefined> {
    return readText(path.join(this.folder(id), STAGE_FILE));
  }

  /** Undefined if there is no such run. A run whose process died reads as interrupted, unless a ticket lets another take it up. */
  async read(id: string): Promise<Run | undefined> {
    if (!isRunId(id)) return undefined;
    const text = await readText(path.join(this.folder(id), 'run.json'));
    if (text === undefined) return undefined;
    const run = parseRun(id, text);
    if (!isInFlight(run) || (await this.hasOwner(run)) || (await this.queue.has(id, 'json'))) return run;
    // Its process may have finished it, and left, since it was read.
    const again = await readText(path.join(this.folder(id), 'run.json'));
    if (again !== text) return this.read(id);
    return cutShort(run, (await this.queue.has(id, 'cancel')) ? CANCELLED : INTERRUPTED);
  }

  /** Whether the process that wrote a run in flight lives. After a reboot, its number may be another's. */
  async hasOwner({ id, pid }: Run): Promise<boolean> {
    const written = isAlive(pid) && (await unlessMissing(fs.stat(path.join(this.folder(id), 'run.json'))));
    return Boolean(written && written.mtimeMs > Date.now() - os.uptime() * 1000 - CLOCK_SLACK_MS);
  }

  /** The ids of everything in the folder, Verfix's own runs included, newest first. */
  async ids(): Promise<string[]> {
    const names = (await unlessMissing(fs.readdir(this.root))) ?? [];
    return [...new Set(names.flatMap((name) => RUN_ID.exec(name) ?? []))].sort().reverse();
  }

  /** Removes our oldest finished runs. Verfix's runs stay, as do runs in flight, held ones and the one just `stored`. */
  async prune(stored: string): Promise<void> {
    const names = (await unlessMissing(fs.readdir(this.root))) ?? [];
    const held = new Set(await this.queue.ids('held'));
    const isStale = (id: string) => Date.now() - Number(id.split('_')[1]) > LIMITS.heldRunMs.value;
    for (const id of [...held].filter(isStale)) await this.queue.remove(id, 'held');
    const folders = names.filter((name) => isRunId(name) && !held.has(name)).sort();
    const doomed = new Set<string>();
    const marks = await Promise.all(folders.map((id) => exists(path.join(this.folder(id), ATTEMPT_FILE))));
    const oldest = (mark: boolean) => folders.filter((_, index) => marks[index] === mark).slice(0, -this.#kept);
    for (const id of [...oldest(false), ...oldest(true)]) {
      const owner = await readText(path.join(this.folder(id), OWNER_FILE));
      if (id === stored || (owner && isAlive(Number(owner))) || (await this.queue.has(id, 'json'))) continue;
      if (await exists(path.join(this.folder(id), 'run.json'))) doomed.add(id);
    }
    const files = names.filter((name) => doomed.has(RUN_ID.exec(name)?.[0] ?? ''));
    await Promise.all(files.map((name) => removeFolder(path.join(this.root, name))));
  }
}

export function parseRun(id: string, text: string): Run {
  let run: Run;
  try {
    run = JSON.parse(text);
  } catch {
    throw new DefectError('artifact_not_found', `The record of ${id} is damaged.`, 'Run the check again.');
  }
  if (run.formatVersion === RUN_FORMAT_VERSION) return run;
  throw unknownFormat(id, run.formatVersion);
}
