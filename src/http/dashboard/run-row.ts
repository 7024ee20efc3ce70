import { isInFlight, type Run } from '../../core/run.ts';
import { clip, oneLine } from '../../core/text.ts';
import type { Verdict } from '../../core/verdict.ts';
import type { FoundRun } from '../../report/find-run.ts';

/** What a run's pill says: its status until it has a verdict of its own. */
export type RunState = Verdict | Exclude<Run['status'], 'done'>;

export interface RunRow {
  run_id: string;
  kind: Run['kind'];
  status: Run['status'];
  state: RunState;
  task: string;
  session?: string;
  lane?: string;
  backend: string;
  attempt: number;
  created_at: string;
  deadline?: string;
  duration_ms?: number;
  /** Why it did not pass, or else what changed, in a line. */
  reason?: string;
  /** What a run in flight is doing. */
  stage?: string;
}

const line = (text: string | undefined) => text && clip(oneLine(text.slice(0, 1000)), 200);

export function runRow({ run, verfix }: FoundRun): RunRow {
  const { id, kind, verdict, origin } = run;
  // Verfix does not say which process owns a run, so one that never ended cannot be told from one that died.
  const status = verfix && isInFlight(run) ? 'interrupted' : run.status;
  const failure = run.findings.find(({ blocking }) => blocking);
  const change = run.changes?.[0] ?? run.findings.find(({ code }) => code === 'changed');
  const reason = failure?.causes?.[0]?.summary ?? failure?.summary ?? run.defects[0]?.message ?? change?.summary;
  return {
    run_id: id,
    kind,
    status,
    state: status === 'done' ? verdict : status,
    task: line(run.task) ?? '',
    session: origin?.session,
    lane: origin?.lane,
    backend: verfix ? 'verfix' : (origin?.backend ?? 'direct'),
    attempt: origin?.attempt ?? 1,
    created_at: origin?.queuedAt ?? run.createdAt,
    deadline: origin?.deadline,
    duration_ms: isInFlight(run) || !run.completedAt ? undefined : run.durationMs,
    reason: line(reason),
  };
}

/** A record that cannot be read still has a row, or an older pass would seem to be the latest word. */
export function unreadableRow(id: string, reason: string): RunRow {
  const created = new Date(Number(id.split('_')[1]));
  return {
    run_id: id,
    kind: 'run',
    status: 'done',
    state: 'unverified',
    task: 'Unreadable record',
    backend: 'unknown',
    attempt: 1,
    created_at: created.toJSON() ?? '',
    reason: line(reason),
  };
}
