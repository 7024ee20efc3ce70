import fs from 'node:fs/promises';
import path from 'node:path';
import lockfile from 'proper-lockfile';
import type { LaneDecision } from '../core/lane.ts';
import { writeWhole } from '../host/files.ts';
import { readVersioned } from './records.ts';

const MOST_KEPT = 2000;

export interface RuledRun extends LaneDecision {
  runId: string;
}

interface LanesFile {
  formatVersion: 1;
  rulings: RuledRun[];
}

/** What `verify --lane` has answered in one project, oldest first. */
export class LaneLedger {
  readonly #file: string;

  constructor(workDir: string) {
    this.#file = path.join(workDir, 'lanes.json');
  }

  async read(): Promise<RuledRun[]> {
    return (await readVersioned<LanesFile>(this.#file, 1))?.rulings ?? [];
  }

  /** The ruling on a run: the one that was given before, or else `rule`'s, which is then kept. */
  async settle(lane: string, runId: string, rule: (earlier: RuledRun[]) => LaneDecision): Promise<LaneDecision> {
    await fs.mkdir(path.dirname(this.#file), { recursive: true });
    const retries = { retries: 300, factor: 1, minTimeout: 50 };
    const release = await lockfile.lock(this.#file, { realpath: false, retries });
    try {
      const rulings = await this.read();
      const known = rulings.find((one) => one.lane === lane && one.runId === runId);
      const { runId: _, ...ruling } = known ?? { ...rule(rulings), runId };
      const ledger: LanesFile = { formatVersion: 1, rulings: [...rulings, { ...ruling, runId }].slice(-MOST_KEPT) };
      if (!known) await writeWhole(this.#file, JSON.stringify(ledger));
      return ruling;
    } finally {
      await release();
    }
  }
}
