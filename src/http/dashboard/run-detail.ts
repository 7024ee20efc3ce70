import path from 'node:path';
import type { Side } from '../../core/capture.ts';
import type { FailureClass } from '../../core/change.ts';
import { defectRow } from '../../core/defect-codes.ts';
import { attemptsOn, type Cell, finalAttempts, isInFlight, type Run, verdictOfCell } from '../../core/run.ts';
import type { Verdict } from '../../core/verdict.ts';
import { stageOf } from '../../queue/follow.ts';
import type { VerfixRecord } from '../../report/verfix-record.ts';
import type { RunStore } from '../../store/runs.ts';
import { openRun } from './run-files.ts';
import { type RunRow, rowOf, verfixRowOf } from './run-row.ts';

export interface CheckDetail {
  passed: boolean;
  text: string;
  error?: string;
}

/** One flow at one viewport, and what it left behind. Files are named from the folder of all runs. */
export interface FlowDetail {
  flow: string;
  viewport?: string;
  verdict: Verdict | 'flaky';
  steps: number;
  checks: CheckDetail[];
  duration_ms?: number;
  screens: { label: string; file: string }[];
  files: { kind: 'trace' | 'dom' | 'video' | 'serverLog'; side: Side; file: string }[];
}

export interface RunDetail {
  row: RunRow;
  /** The record without its captures. Absent for a run that Verfix stored. */
  run?: Omit<Run, 'cells' | 'coverage'>;
  url: string;
  behaviours: FlowDetail[];
  criteria: NonNullable<Run['judgements']>;
  failure_class?: FailureClass;
  /** Verfix's own word on why its run failed. */
  error?: string;
  /** How many of the changed lines ran, and how many did not. */
  lines?: Record<'executed' | 'unexercised' | 'unmeasured', number>;
  /** The changed files with a part that was not seen, and those with one that is no part of the app. */
  unseen_files?: string[];
  outside_files?: string[];
  has_diff: boolean;
}

const FILE_KINDS = ['trace', 'dom', 'video', 'serverLog'] as const;

function checkOf(one: {
  type: string;
  passed: boolean;
  details?: Record<string, unknown>;
  error?: string;
}): CheckDetail {
  const { type, passed, details, error } = one;
  const subject = [details?.value, details?.expected, details?.selector].find((part) => typeof part === 'string');
  return { passed, text: subject ? `${type} ${subject}` : type, error };
}

function behaviourOf(run: Run, cell: Cell): FlowDetail {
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
    verdict: verdictOfCell(run, cell),
    steps: capture?.steps.length ?? 0,
    checks: (capture?.assertions ?? []).map(checkOf),
    duration_ms: capture?.durationMs,
    screens: pictures.flatMap(({ label, file }) => (file ? { label, file: `${run.id}/${file}` } : [])),
    files: sides.flatMap(({ side, artifacts }) =>
      FILE_KINDS.flatMap((kind) => (artifacts[kind] ? { kind, side, file: `${run.id}/${artifacts[kind]}` } : [])),
    ),
  };
}

/** What a model judged, then what was asked and never judged. */
function criteriaOf({ judgements = [], request, cells }: Run): RunDetail['criteria'] {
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
function failureClassOf({ status, verdict, defects }: Run): FailureClass | undefined {
  if (status !== 'done' || verdict === 'passed') return undefined;
  if (verdict === 'failed') return 'deliverable';
  const [defect] = defects;
  return defect?.class ?? (defect && defectRow(defect).blame === 'machine' ? 'env' : 'ambiguous');
}

function verfixDetail(record: VerfixRecord): RunDetail {
  const { screenshot, failed_screenshot, trace, dom_snapshot: dom } = record.artifacts;
  const row = verfixRowOf(record);
  const behaviour: FlowDetail = {
    flow: record.task,
    verdict: row.status === 'done' ? record.verdict : 'unverified',
    steps: record.events.filter(({ type }) => type === 'action' || type === 'navigation').length,
    checks: record.assertions.map(checkOf),
    duration_ms: record.duration_ms,
    screens: [failed_screenshot ?? screenshot].flatMap((file) =>
      file ? { label: 'at the end', file: path.basename(file) } : [],
    ),
    files: (['trace', 'dom'] as const).flatMap((kind) => {
      const file = { trace, dom }[kind];
      return file ? { kind, side: 'head' as const, file: path.basename(file) } : [];
    }),
  };
  return { row, url: record.url, behaviours: [behaviour], criteria: [], error: record.error, has_diff: false };
}

export async function runDetail(store: RunStore, id: string): Promise<RunDetail> {
  const { run, record } = await openRun(store, id);
  if (!run) return verfixDetail(record);
  const { cells, coverage, ...rest } = run;
  const count = (kind: keyof NonNullable<RunDetail['lines']>) =>
    (coverage?.files ?? []).reduce((sum, file) => sum + file[kind].length, 0);
  const current = cells.filter(({ retired }) => !retired);
  return {
    row: { ...rowOf(run), stage: isInFlight(run) ? await stageOf(store, run) : undefined },
    run: rest,
    url: run.url,
    behaviours: current.map((cell) => behaviourOf(run, cell)),
    criteria: criteriaOf(run),
    failure_class: failureClassOf(run),
    lines: coverage && {
      executed: count('executed'),
      unexercised: count('unexercised'),
      unmeasured: count('unmeasured'),
    },
    unseen_files: coverage?.files.flatMap(({ file, unseen }) => (unseen ? file : [])),
    outside_files: coverage?.outside && [...new Set(coverage.outside.map(({ file }) => file))],
    has_diff: run.kind === 'verify' && current.some(({ comparison }) => comparison?.screens.length),
  };
}
