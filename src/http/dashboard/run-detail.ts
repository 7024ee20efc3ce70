import path from 'node:path';
import type { Acceptance } from '../../core/acceptance.ts';
import type { AssertionRecord, Side } from '../../core/capture.ts';
import type { FailureClass } from '../../core/change.ts';
import { defectRow } from '../../core/defect-codes.ts';
import { type FlowOutcome, flowOutcome } from '../../core/outcome.ts';
import {
  attemptsOn,
  type Cell,
  checkedCells,
  finalAttempts,
  isInFlight,
  type Run,
  wasSkipped,
} from '../../core/run.ts';
import { stageOf } from '../../queue/follow.ts';
import { type Review, reviewOf } from '../../report/review.ts';
import type { RunStore } from '../../store/runs.ts';
import { openRun } from './run-files.ts';
import { type RunRow, runRow } from './run-row.ts';

export interface CheckDetail {
  passed: boolean;
  text: string;
  error?: string;
}

/** One flow at one viewport, and what it left behind. Files are named from the folder of all runs. */
export interface FlowDetail {
  flow: string;
  viewport?: string;
  verdict: FlowOutcome;
  /** The head was spared it, and has the base's capture. */
  unaffected?: boolean;
  steps: number;
  checks: CheckDetail[];
  duration_ms?: number;
  screens: { label: string; file: string }[];
  files: { kind: 'trace' | 'dom' | 'video' | 'serverLog'; side: Side; file: string }[];
}

export interface RunDetail {
  row: RunRow;
  /** The record without its captures. */
  run: Omit<Run, 'cells' | 'coverage'>;
  /** With what has been accepted since the run. */
  review: Review;
  url: string;
  behaviours: FlowDetail[];
  criteria: NonNullable<Run['judgements']>;
  failure_class?: FailureClass;
  /** How many of the changed lines ran, and how many did not. */
  lines?: Record<'executed' | 'unexercised' | 'unmeasured', number>;
  /** The changed files with a part that was not seen, and those with one that is no part of the app. */
  unseen_files?: string[];
  outside_files?: string[];
  /** The changed files whose lines the diff page shows. */
  diff_files: string[];
  has_diff: boolean;
}

const FILE_KINDS = ['trace', 'dom', 'video', 'serverLog'] as const;

export function checkDetail({ type, passed, details, error }: AssertionRecord): CheckDetail {
  const subject = [details?.value, details?.expected, details?.selector].find((part) => typeof part === 'string');
  return { passed, text: subject ? `${type} ${subject}` : type, error };
}

function flowDetail(run: Run, cell: Cell): FlowDetail {
  const finals = finalAttempts(cell);
  const capture = finals.find(({ outcome }) => outcome === 'failed') ?? finals.at(-1);
  const pictures = [
    ...(capture?.steps ?? []).map(({ target, screenshot }) => ({ label: target, file: screenshot })),
    { label: 'at the end', file: capture?.artifacts.screenshot ?? capture?.screens?.at(-1)?.file },
  ];
  const sides = [capture, attemptsOn(cell, 'base').at(-1)].filter((one) => one !== undefined);
  return {
    flow: cell.flow,
    viewport: cell.viewport,
    verdict: flowOutcome(run, cell),
    unaffected: wasSkipped(cell) || undefined,
    steps: capture?.steps.length ?? 0,
    checks: (capture?.assertions ?? []).map(checkDetail),
    duration_ms: capture?.durationMs,
    screens: pictures.flatMap(({ label, file }) => (file ? { label, file: path.posix.join(run.id, file) } : [])),
    files: sides.flatMap(({ side, artifacts }) =>
      FILE_KINDS.flatMap((kind) =>
        artifacts[kind] ? { kind, side, file: path.posix.join(run.id, artifacts[kind]) } : [],
      ),
    ),
  };
}

/** What a model judged, then what was asked and never judged. */
function listCriteria({ judgements = [], request, cells }: Run): RunDetail['criteria'] {
  const asked = [
    ...(request?.criteria ?? []).map((criterion) => ({ criterion, flow: undefined })),
    ...cells.flatMap(({ flow, criteria = [] }) => criteria.map((criterion) => ({ criterion, flow }))),
  ];
  const keyOf = ({ criterion, flow }: { criterion: string; flow?: string }) => JSON.stringify([criterion, flow]);
  const unjudged = new Map(asked.map((one) => [keyOf(one), { ...one, verdict: 'unjudged' as const }]));
  for (const judgement of judgements) unjudged.delete(keyOf(judgement));
  return [...judgements, ...unjudged.values()];
}

/** Whose fault it is: the code's, the machine's, or not to be told. */
function failureClass({ status, verdict, defects }: Run): FailureClass | undefined {
  if (status !== 'done' || verdict === 'passed') return undefined;
  if (verdict === 'failed') return 'deliverable';
  const [defect] = defects;
  return defect?.class ?? (defect && defectRow(defect).blame === 'machine' ? 'env' : 'ambiguous');
}

export async function runDetail(store: RunStore, id: string, acceptances: Acceptance[]): Promise<RunDetail> {
  const found = await openRun(store, id);
  const { run } = found;
  const review = reviewOf(run, acceptances);
  const row = runRow(found, review);
  const { cells: _cells, coverage, ...rest } = run;
  const count = (kind: keyof NonNullable<RunDetail['lines']>) =>
    (coverage?.files ?? []).reduce((sum, file) => sum + file[kind].length, 0);
  const current = checkedCells(run);
  return {
    row: { ...row, stage: isInFlight(row) ? await stageOf(store, run) : undefined },
    run: rest,
    review,
    url: run.url,
    behaviours: current.map((cell) => flowDetail(run, cell)),
    criteria: listCriteria(run),
    failure_class: failureClass(run),
    lines: coverage && {
      executed: count('executed'),
      unexercised: count('unexercised'),
      unmeasured: count('unmeasured'),
    },
    unseen_files: coverage?.files.flatMap(({ file, unseen }) => (unseen ? file : [])),
    outside_files: coverage?.outside && [...new Set(coverage.outside.map(({ file }) => file))],
    diff_files: coverage?.files.map(({ file }) => file) ?? [],
    has_diff: run.kind === 'verify' && current.some(({ comparison }) => comparison?.screens.length),
  };
}
