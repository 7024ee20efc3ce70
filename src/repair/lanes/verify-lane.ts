import { ensureWorkDir, locateProject } from '../../config/project.ts';
import type { Context } from '../../core/context.ts';
import type { Defect } from '../../core/defect.ts';
import { decideLaneStep, type LaneCheck, type LaneDecision } from '../../core/lane.ts';
import type { VerifyRequest } from '../../core/request.ts';
import type { Run } from '../../core/run.ts';
import { logDecision, swallow } from '../../host/debug-log.ts';
import { newRunId } from '../../pipeline/new-run.ts';
import { LaneLedger } from '../../store/lanes.ts';
import { isLaneToBlame } from '../blame.ts';

/** The number that the lane's next verification will have. */
export async function nextLaneAttempt({ cwd }: Pick<Context, 'cwd'>, lane: string): Promise<number> {
  return new LaneLedger((await locateProject(cwd)).workDir).nextAttempt(lane);
}

async function decide(context: Context, lane: string, request: VerifyRequest, check: LaneCheck, run?: Run) {
  const project = await locateProject(context.cwd);
  const isToBlame =
    check.verdict === 'unverified' &&
    // Where the change cannot be told, as outside a repository, nothing speaks against it.
    (await isLaneToBlame(context, project, request, check.defects, run).catch(swallow));
  await ensureWorkDir(project);
  const decision = await new LaneLedger(project.workDir).decide(lane, run?.id ?? newRunId(), { ...check, isToBlame });
  logDecision(`lane ${lane}, attempt ${decision.attempt}: ${decision.next}`);
  return decision;
}

/** What a lane should do after a finished run. A run counts once, however often it is asked about. */
export function decideAfterRun(context: Context, lane: string, run: Run): Promise<LaneDecision> {
  return decide(context, lane, run.request ?? {}, { verdict: run.verdict, defects: run.defects }, run);
}

/** What a lane should do when its request was refused. It answers even where the count cannot be kept. */
export async function decideAfterRefusal(
  context: Context,
  lane: string,
  request: VerifyRequest,
  defect: Defect,
): Promise<LaneDecision> {
  const check: LaneCheck = { verdict: 'unverified', defects: [defect] };
  return (await decide(context, lane, request, check).catch(swallow)) ?? decideLaneStep(lane, 1, check);
}
