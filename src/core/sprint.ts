import { z } from 'zod';
import type { Attempt } from './attempt.ts';
import { criterion } from './config.ts';
import { defectRow } from './defect-codes.ts';
import { findingHas } from './finding-codes.ts';
import { LIMITS } from './limits.ts';
import type { Runbook } from './runbook.ts';
import type { Verdict } from './verdict.ts';

export const SPRINT_FORMAT_VERSION = 1;
export const RESCUES_PER_SPRINT = 4;

const listOf = <Item extends z.ZodType<string>>(item: Item, most: number) =>
  z.preprocess((value) => (value === undefined ? [] : [value].flat()), z.array(item).max(most));

const taskId = z.preprocess(
  (value) => (typeof value === 'number' ? String(value) : value),
  z.string().regex(/\S/, 'must not be empty').max(80),
);

export const sprintPlanSchema = z.object({
  tasks: z
    .array(
      z.object({
        id: taskId,
        prompt: z.string().regex(/\S/, 'must not be empty').max(50_000),
        criteria: listOf(criterion, LIMITS.criteria.value),
        requires: listOf(taskId, LIMITS.sprintTasks.value),
      }),
    )
    .min(1)
    .max(LIMITS.sprintTasks.value),
});

export type SprintTask = z.infer<typeof sprintPlanSchema>['tasks'][number];

/**
 * `integrated` and `advanced` lanes are both on the sprint's branch, but only the first passed its check. A `blocked`
 * lane requires one that failed.
 */
export type LaneStatus = 'waiting' | 'implementing' | 'verifying' | 'integrated' | 'advanced' | 'failed' | 'blocked';

/** One row of the table of what was tested: a flow at a viewport, or a criterion. */
export interface SprintBehavior {
  kind: 'flow' | 'criterion';
  behavior: string;
  viewport?: string;
  verdict: Verdict;
  detail?: string;
}

export interface SprintScreen {
  flow: string;
  viewport: string;
  /** Pictures, from the sprint's folder. */
  head: string;
  base?: string;
  changed: boolean;
}

export interface SprintNote {
  code: string;
  blocking: boolean;
  summary: string;
}

/** What a sprint keeps of a verification, because the run itself is pruned in time. */
export interface SprintCheck {
  /** Absent where no run could be started. */
  runId?: string;
  verdict: Verdict;
  findings: SprintNote[];
  behaviors: SprintBehavior[];
  screens: SprintScreen[];
}

export interface Lane extends SprintTask {
  status: LaneStatus;
  /** The commit of the sprint's branch that its work stands on. */
  base?: string;
  attempts: Attempt[];
  rescued?: boolean;
  /** Its latest verification. */
  check?: SprintCheck;
  /** Its commit on the sprint's branch. */
  commit?: string;
  /** Where a failed lane's work is kept. */
  branch?: string;
}

export interface Sprint {
  formatVersion: typeof SPRINT_FORMAT_VERSION;
  id: string;
  status: 'running' | 'done' | 'interrupted';
  /** The process that owns it while it is running. */
  pid: number;
  createdAt: string;
  completedAt?: string;
  /** The plan's file, as the user named it. */
  plan: string;
  branch: string;
  /** The commit that it started from. */
  base: string;
  /** The branch's last commit. */
  tip: string;
  lanes: Lane[];
  /** The run-book that a lane derived, and the commit that holds it alone. */
  bootstrap?: { lane: string; runbook: Runbook; commit?: string };
  /** The verification of the whole branch. */
  final?: SprintCheck;
}

/** Every lane's findings, behaviours and screens as one. `lane` is null for the verification of the whole branch. */
export interface SprintReport {
  verdict: Verdict;
  findings: (SprintNote & { lanes: string[] })[];
  behaviors: (SprintBehavior & { lane: string | null })[];
  screens: (SprintScreen & { lane: string | null })[];
}

export function isMerged({ status }: Lane): boolean {
  return status === 'integrated' || status === 'advanced';
}

function sprintVerdict({ status, lanes, final }: Sprint): Verdict {
  const hasFailed = lanes.some((lane) => lane.status === 'failed' || lane.status === 'blocked');
  if (hasFailed || final?.verdict === 'failed') return 'failed';
  const isProven = status === 'done' && final?.verdict === 'passed';
  return isProven && lanes.every((lane) => lane.status === 'integrated') ? 'passed' : 'unverified';
}

function notesOf({ status, attempts, check }: Lane): SprintNote[] {
  const notes = check?.findings ?? [];
  if (status === 'blocked')
    return [{ code: 'lane_blocked', blocking: true, summary: 'A task that it requires failed.' }];
  const last = attempts.at(-1);
  if (status !== 'failed' || (last?.runId === check?.runId && notes.some(({ blocking }) => blocking))) return notes;
  return [{ code: 'lane_failed', blocking: true, summary: last?.feedback ?? 'Its money was used up.' }];
}

/** One fault reads a little differently in each lane: it has other ports, times, folders and line numbers. */
function sameFaultKey(note: SprintNote): string {
  const quotesLog = findingHas(note, 'quotes_log') || defectRow(note).quotesLog;
  return `${note.code} ${quotesLog ? note.summary.replace(/\b[\da-f-]*\d[\da-f-]*/g, '0') : note.summary}`;
}

export function sprintReport(sprint: Sprint): SprintReport {
  const findings = new Map<string, SprintReport['findings'][number]>();
  const add = (note: SprintNote, lanes: string[]) => {
    const known = findings.get(sameFaultKey(note)) ?? { ...note, lanes: [] };
    const blocking = known.blocking || note.blocking;
    findings.set(sameFaultKey(note), { ...known, blocking, lanes: [...new Set([...known.lanes, ...lanes])] });
  };
  for (const lane of sprint.lanes) for (const note of notesOf(lane)) add(note, [lane.id]);
  for (const note of sprint.final?.findings ?? []) add(note, []);
  if (sprint.bootstrap?.commit) {
    const summary = `A run-book was derived, and committed by itself as ${sprint.bootstrap.commit.slice(0, 7)}.`;
    add({ code: 'runbook_bootstrapped', blocking: false, summary }, [sprint.bootstrap.lane]);
  }
  const checks = [...sprint.lanes.map(({ id, check }) => ({ lane: id, check })), { lane: null, check: sprint.final }];
  return {
    verdict: sprintVerdict(sprint),
    findings: [...findings.values()].sort((one, other) => Number(other.blocking) - Number(one.blocking)),
    behaviors: checks.flatMap(({ lane, check }) => check?.behaviors.map((one) => ({ ...one, lane })) ?? []),
    screens: checks.flatMap(({ lane, check }) => check?.screens.map((one) => ({ ...one, lane })) ?? []),
  };
}
