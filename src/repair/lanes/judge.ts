import path from 'node:path';
import type { Attempt, AttemptResult } from '../../core/attempt.ts';
import { type Defect, fromDefect } from '../../core/defect.ts';
import { LANE_ATTEMPTS, laneOutcome } from '../../core/lane.ts';
import type { Lane } from '../../core/sprint.ts';
import { clip, oneLine } from '../../core/text.ts';
import { logDecision } from '../../host/debug-log.ts';
import { agentFeedback } from '../../report/finding-text.ts';
import { ACCEPTANCES_NAME } from '../../store/acceptances.ts';
import { failedAttempt } from '../attempts.ts';
import { isLaneToBlame } from '../blame.ts';
import { findLeak } from '../cheats/review.ts';
import { diffBetween, filesBetween, makeCommit } from '../commits.ts';
import type { Worktree } from '../worktree.ts';
import type { SprintContext } from './sprint-context.ts';

/** A task may edit flows, which `verify` watches over. These would keep it from watching. */
const SWITCHES = ['runbookBootstrap', 'visualVerification', 'settleTimeout'] as const;

/** What can be seen to be wrong without a run. */
async function objection(
  sprintContext: SprintContext,
  base: string,
  { commit, error }: Attempt & { commit: string },
): Promise<AttemptResult | undefined> {
  const { context, redactor } = sprintContext.options;
  // Half a task would pass the flows that there are.
  if (error) return failedAttempt(error);
  const files = await filesBetween(context, base, commit);
  if (files.length === 0) return failedAttempt('No file was changed.');
  if (/^\+<{7} /m.test(await diffBetween(context, base, commit)))
    return failedAttempt('The markers of a merge conflict are still there.');
  const leak = await findLeak(context, base, commit, redactor);
  if (leak) return failedAttempt(leak);
  const [before, after] = [await sprintContext.configAt(base), await sprintContext.configAt(commit)];
  const edited =
    files.find((file) => path.posix.basename(file) === ACCEPTANCES_NAME) ??
    SWITCHES.find((key) => before[key] !== after[key]);
  return edited ? { outcome: 'cheat', feedback: `Only a person may change ${edited}: undo that.` } : undefined;
}

/** Puts a lane's work on the sprint's branch as one commit. Resolves to the files that conflict instead. */
function integrate(sprintContext: SprintContext, lane: Lane, worktree: Worktree, commit: string): Promise<string[]> {
  const { context, sprint, redactor } = sprintContext.options;
  return sprintContext.merges.add(async () => {
    const conflicts = await worktree.replay(commit, sprint.tip);
    if (conflicts.length > 0) return conflicts;
    const proof = lane.check?.verdict === 'passed' ? 'Its verification passed.' : 'It was not verified.';
    const message = redactor.redact(`${clip(oneLine(`${lane.id}: ${lane.prompt}`), 72)}\n\n${proof}`);
    lane.commit = await makeCommit(context, { from: await worktree.capture(sprint.tip), parent: sprint.tip, message });
    sprint.tip = lane.commit;
    await sprintContext.save();
    await sprintContext.syncBranch();
    return [];
  });
}

/** Verifies by the rules of `verify --lane`: a check that was broken off is made again, and does not count. */
async function checkLane(sprintContext: SprintContext, lane: Lane, change: { base: string; commit: string }) {
  const { context, project } = sprintContext.options;
  for (let tries = 1; ; tries++) {
    const checked = await sprintContext.check(change, lane.criteria, lane);
    const { check, run, defects } = checked;
    const isToBlame = check.verdict === 'unverified' && (await isLaneToBlame(context, project, change, defects, run));
    const outcome = laneOutcome({ verdict: check.verdict, defects, isToBlame });
    logDecision(`lane ${lane.id}, attempt ${lane.attempts.length}: ${outcome}`);
    if (outcome !== 'broken_off' && outcome !== 'mistaken') return { ...checked, hasFailed: outcome === 'failed' };
    // The sprint stops, and the same command takes the lane up at its check.
    if (outcome === 'mistaken' || tries === LANE_ATTEMPTS) throw fromDefect(defects[0] as Defect);
  }
}

/** Parks a lane on its verification, and integrates it unless that fails. */
export async function judgeLane(
  sprintContext: SprintContext,
  lane: Lane,
  worktree: Worktree,
  attempt: Attempt & { commit: string },
): Promise<AttemptResult> {
  const change = { base: lane.base as string, commit: attempt.commit };
  // A crash may have come between the merge and the note of it.
  if (!lane.commit) {
    const refused = await objection(sprintContext, change.base, attempt);
    if (refused) return refused;
    lane.status = 'verifying';
    await sprintContext.save();
    const { check, run, defects, hasFailed } = await checkLane(sprintContext, lane, change);
    lane.check = check;
    const { runId } = check;
    const failures = run?.findings.filter(({ blocking }) => blocking) ?? [];
    if (hasFailed) return failedAttempt(agentFeedback(failures, defects), runId);
    const conflicts = await integrate(sprintContext, lane, worktree, change.commit);
    if (conflicts.length > 0) {
      const feedback = `Merge conflict with another task in ${conflicts.join(', ')}. Resolve it, and keep the work of both.`;
      return { outcome: 'conflict', runId, feedback };
    }
  }
  const { verdict, runId, findings = [] } = lane.check ?? {};
  if (verdict === 'passed') return { outcome: 'success', runId, feedback: 'It passed.' };
  const reasons = findings.map(({ summary }) => summary).join(' ');
  return { outcome: 'advanced', runId, feedback: `It was not verified. ${reasons}` };
}
