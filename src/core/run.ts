import type { AcceptanceBasis } from './acceptance.ts';
import { type Capture, couldWrite, type Side } from './capture.ts';
import type { TargetRecord } from './change.ts';
import type { ChangeGroup } from './change-group.ts';
import type { Comparison } from './comparison.ts';
import type { Flow, Mode } from './config.ts';
import type { ChangeCoverage } from './coverage.ts';
import type { Defect } from './defect.ts';
import type { Finding } from './finding.ts';
import type { HealedSelector } from './healing.ts';
import type { AiSummary, Intent, Judgement, ModelUsage, ScreenToJudge, VisualChoice } from './judgement.ts';
import type { RunOrigin } from './order.ts';
import type { RunRequest, VerifyRequest } from './request.ts';
import type { Verdict } from './verdict.ts';

export const RUN_FORMAT_VERSION = 1;

/** One flow at one viewport. A planned cell with no capture was never checked. */
export interface Cell {
  /** Names the cell's folder within the run. */
  key: string;
  flow: string;
  flowId?: string;
  viewport: string;
  criteria?: string[];
  captures: Capture[];
  /** Set for the base's version of a flow that the change edits or removes. It is judged apart. */
  retired?: boolean;
  /** Set for a path that `verify` tried by itself. */
  reached?: boolean;
  /** That path, by which it can be played again. */
  path?: Flow;
  comparison?: Comparison;
}

export interface SourceChanges {
  status: 'ok';
  baseline_captured: boolean;
  files: { path: string; classification: 'project' | 'config' }[];
  project_count: number;
  config_count: number;
  note?: string;
}

export interface Run {
  formatVersion: typeof RUN_FORMAT_VERSION;
  id: string;
  kind: 'run' | 'look' | 'verify';
  status: 'queued' | 'running' | 'done' | 'interrupted' | 'cancelled';
  /** The process that owns the run while it is running. */
  pid: number;
  createdAt: string;
  completedAt?: string;
  durationMs: number;
  task: string;
  url: string;
  mode: Mode;
  /** The git tree of the working files, uncommitted ones included; absent outside a repository. */
  tree?: string;
  /** The app reached a store that was not made for it, so the same files may get another verdict. */
  usedOutsideData?: boolean;
  /** How many times every cell was to be played. */
  rounds: number;
  retryCount: number;
  cells: Cell[];
  findings: Finding[];
  /** What the `changed` findings of all cells come to, by cause. */
  changes?: ChangeGroup[];
  defects: Defect[];
  warnings: string[];
  sourceChanges?: SourceChanges;
  /** Whether criteria are judged, as it was decided when the run was made. */
  visual?: VisualChoice;
  judgements?: Judgement[];
  /** Set while there are criteria that the caller may rule on. */
  screensToJudge?: ScreenToJudge[];
  intent?: Intent;
  healed?: HealedSelector[];
  /** The id under which an exploration was stored as a flow. */
  savedFlow?: string;
  aiSummary?: AiSummary;
  modelUsage?: ModelUsage;
  /** The apps that Looksee started or compared; absent for a run against one given address. */
  targets?: TargetRecord[];
  /** The file in which this run recorded acceptances, if it did. */
  acceptedIn?: string;
  /** Set if it found something that a person can accept. */
  acceptanceBasis?: AcceptanceBasis;
  /** Which of the changed lines ran; absent where the change is not known. */
  coverage?: ChangeCoverage;
  /** Who asked, and where it ran. Runs of earlier releases have none. */
  origin?: RunOrigin;
  /** What was asked for, so that it can be asked again. */
  request?: RunRequest | VerifyRequest;
  verdict: Verdict;
}

/** The status of a run that has ended with these defects. */
export function endStatus(defects: Defect[]): Run['status'] {
  return (
    (['cancelled', 'interrupted'] as const).find((status) => defects.some(({ code }) => code === status)) ?? 'done'
  );
}

/** A run that ends without a verdict of its own. */
export function cutShort(run: Run, defect: Defect): Run {
  const defects = [...run.defects, defect];
  return { ...run, status: endStatus(defects), verdict: 'unverified', defects };
}

export function isInFlight({ status }: { status: string }): boolean {
  return status === 'queued' || status === 'running';
}

/** What the flows did on the head, in the order in which they did it. */
export function capturesOf(run: Run): { cell: Cell; capture: Capture }[] {
  return run.cells
    .flatMap((cell) => attemptsOn(cell, 'head').map((capture) => ({ cell, capture })))
    .sort((one, other) => one.capture.startedAt - other.capture.startedAt);
}

/** The capture to look at first: the one behind the first failure, else the last. */
export function leadingCapture(run: Run): Capture | undefined {
  const failure = run.findings.find(({ blocking, flow }) => blocking && flow);
  const failed = run.cells
    .filter(({ flow, viewport }) => flow === failure?.flow && viewport === (failure.viewport ?? viewport))
    .flatMap((cell) => attemptsOn(cell, 'head'))
    .findLast(({ outcome }) => outcome === 'failed');
  const all = checkedCells(run).flatMap((cell) => attemptsOn(cell, 'head'));
  return failed ?? all.findLast(({ unaffected }) => !unaffected) ?? all.at(-1);
}

export function attemptsOn({ captures }: Cell, side: Side): Capture[] {
  return captures.filter((capture) => capture.side === side && !capture.recheck);
}

/** The last attempt of each round, which is the one that counts. */
export function finalAttempts(cell: Cell, side: Side = 'head'): Capture[] {
  const captures = attemptsOn(cell, side);
  return captures.filter((capture, index) => captures[index + 1]?.round !== capture.round);
}

/** The flows as the head has them, without the base's versions of those that the change edits or removes. */
export function checkedCells({ cells }: Pick<Run, 'cells'>): Cell[] {
  return cells.filter(({ retired }) => !retired);
}

export const wasSkipped = ({ captures }: Cell): boolean => captures.some(({ unaffected }) => unaffected);

export const SKIPPED_FLOW = 'unaffected by the change, so played only on the base';

export const mayHaveWritten = ({ captures }: Cell): boolean =>
  captures.some(({ requests }) => requests.some(couldWrite));
