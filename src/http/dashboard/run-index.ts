import fs from 'node:fs/promises';
import { toDefect } from '../../core/defect.ts';
import { isInFlight } from '../../core/run.ts';
import { swallow } from '../../host/debug-log.ts';
import { unlessMissing } from '../../host/files.ts';
import { stageOf } from '../../queue/follow.ts';
import { readStoredRun } from '../../report/find-run.ts';
import { RunStore } from '../../store/runs.ts';
import { type RunRow, runRow, unreadableRow } from './run-row.ts';

/** How many of the newest runs an answer waits for. Older ones are read meanwhile. */
const READ_AT_ONCE = 120;
const BATCH = 20;
const RESUME_EVERY_MS = 10_000;
/** A file system's clock is coarse: a folder listed this soon after a change may change again under the same time. */
const CLOCK_STEP_MS = 2000;

/** A row for each of a project's runs. A finished run is read once, however often it is listed. */
export class RunIndex {
  readonly store: RunStore;
  /** Newest first. */
  ids: string[] = [];
  /** Grows whenever the list would look different. */
  version = 0;
  /** Resolves once every run has been read. */
  filled: Promise<void> = Promise.resolve();
  /** Null where an id has files but no record, or none yet. */
  readonly #rows = new Map<string, RunRow | null>();
  readonly #signal: AbortSignal;
  readonly #resume: () => Promise<void>;
  #resumedAt = 0;
  #listedChange?: number;
  #isFilling = false;
  #current: Promise<void> = Promise.resolve();
  #next?: Promise<void>;

  /** `resume` has the queue take up requests that wait for a process which has died. */
  constructor(workDir: string, signal: AbortSignal, resume: () => Promise<void>) {
    this.#resume = resume;
    this.store = new RunStore(workDir);
    this.#signal = signal;
  }

  /** Newest first. */
  get rows(): RunRow[] {
    return this.ids.flatMap((id) => this.#rows.get(id) ?? []);
  }

  get unread(): string[] {
    return this.ids.filter((id) => !this.#rows.has(id));
  }

  /** Catches up with the disk. Those who ask while it is at work share the next turn. */
  refresh(): Promise<void> {
    this.#next ??= this.#current.then(() => {
      this.#next = undefined;
      return this.#refresh();
    });
    this.#current = this.#next.catch(swallow);
    return this.#next;
  }

  async load(ids: string[]): Promise<void> {
    for (let start = 0; start < ids.length; start += BATCH) {
      await Promise.all(ids.slice(start, start + BATCH).map((id) => this.#load(id)));
    }
  }

  async #refresh(): Promise<void> {
    await this.#list();
    const mayChange = (id: string, position: number) => {
      const row = this.#rows.get(id);
      if (row && isInFlight(row)) return true;
      // The queue may take up again what reads as interrupted.
      return position < READ_AT_ONCE && (!row || row.status === 'interrupted');
    };
    await this.load(this.ids.filter(mayChange));
    if (!this.#isFilling) this.filled = this.#fill();
  }

  async #list(): Promise<void> {
    const changed = (await unlessMissing(fs.stat(this.store.root)))?.mtimeMs ?? 0;
    if (changed === this.#listedChange) return;
    const isSettled = Date.now() - changed > CLOCK_STEP_MS;
    const ids = await this.store.ids();
    this.#listedChange = isSettled ? changed : undefined;
    if (ids.length === this.ids.length && ids.every((id, position) => id === this.ids[position])) return;
    const present = new Set(ids);
    for (const [id, row] of this.#rows) if (!row || !present.has(id)) this.#rows.delete(id);
    this.ids = ids;
    this.version++;
  }

  async #fill(): Promise<void> {
    this.#isFilling = true;
    const { unread } = this;
    for (let start = 0; start < unread.length && !this.#signal.aborted; start += BATCH) {
      await this.load(unread.slice(start, start + BATCH).filter((id) => !this.#rows.has(id)));
    }
    this.#isFilling = false;
  }

  async #load(id: string): Promise<void> {
    const row = await this.#read(id).catch((error) => unreadableRow(id, toDefect(error).message));
    if (JSON.stringify(row) !== JSON.stringify(this.#rows.get(id) ?? null)) this.version++;
    this.#rows.set(id, row);
  }

  async #read(id: string): Promise<RunRow | null> {
    const found = await readStoredRun(this.store, id);
    if (!found) return null;
    const row = { ...runRow(found), run_id: id };
    if (!isInFlight(row)) return row;
    if (!(await this.store.hasOwner(found.run)) && Date.now() - this.#resumedAt > RESUME_EVERY_MS) {
      this.#resumedAt = Date.now();
      this.#resume().catch(swallow);
    }
    return { ...row, stage: await stageOf(this.store, found.run) };
  }
}
