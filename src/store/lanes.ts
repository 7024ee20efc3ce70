import fs from 'node:fs/promises';
import path from 'node:path';
import { decideLaneStep, type LaneCheck, type LaneDecision, type LaneOutcome, laneOutcome } from '../core/lane.ts';
import { writeWhole } from '../host/files.ts';
import { lockFile } from './lock.ts';
import { readVersioned } from './records.ts';

const MOST_KEPT = 2000;

interface StoredDecision extends LaneDecision {
  runId: string;
  outcome: LaneOutcome;
}

interface LanesFile {
  formatVersion: 1;
  rulings: StoredDecision[];
}

/** Release 0.1 stored no outcome. These are the sentences that it wrote, so they never change. */
function outcomeInFirstRelease({ next, next_reason }: LaneDecision): LaneOutcome {
  if (next_reason.startsWith('The check was broken off')) return 'broken_off';
  if (next_reason.startsWith('The request or the configuration is wrong')) return 'mistaken';
  return next === 'integrate' ? 'passed' : next === 'advance' ? 'unverified' : 'failed';
}

/** The count starts again once the lane has moved on, and stands still for what says nothing of its work. */
function attemptAfter(decisions: StoredDecision[], lane: string): number {
  const last = decisions.findLast((one) => one.lane === lane);
  if (!last || last.outcome === 'passed' || last.outcome === 'unverified') return 1;
  return last.outcome === 'failed' ? last.attempt + 1 : last.attempt;
}

/** What `verify --lane` has answered in one project, oldest first. */
export class LaneLedger {
  readonly #file: string;

  constructor(workDir: string) {
    this.#file = path.join(workDir, 'lanes.json');
  }

  async #read(): Promise<StoredDecision[]> {
    const { rulings = [] } = (await readVersioned<LanesFile>(this.#file, 1)) ?? {};
    return rulings.map((one) => ({ ...one, outcome: one.outcome ?? outcomeInFirstRelease(one) }));
  }

  async nextAttempt(lane: string): Promise<number> {
    return attemptAfter(await this.#read(), lane);
  }

  /** The decision on a run: the one that was given before, or else a new one, which is kept. */
  async decide(lane: string, runId: string, check: LaneCheck): Promise<LaneDecision> {
    await fs.mkdir(path.dirname(this.#file), { recursive: true });
    await using _lock = await lockFile(this.#file, 300, 50, { realpath: false });
    const earlier = await this.#read();
    const known = earlier.find((one) => one.lane === lane && one.runId === runId);
    const stored = known ?? {
      ...decideLaneStep(lane, attemptAfter(earlier, lane), check),
      runId,
      outcome: laneOutcome(check),
    };
    const ledger: LanesFile = { formatVersion: 1, rulings: [...earlier, stored].slice(-MOST_KEPT) };
    if (!known) await writeWhole(this.#file, JSON.stringify(ledger));
    const { runId: _runId, outcome: _outcome, ...decision } = stored;
    return decision;
  }
}
