import { ensureWorkDir, locateProject } from '../../config/project.ts';
import type { Context } from '../../core/context.ts';
import type { Defect } from '../../core/defect.ts';
import { comingAttempt, type LaneCheck, type LaneDecision, ruleOnLane } from '../../core/lane.ts';
import type { VerifyRequest } from '../../core/request.ts';
import type { Run } from '../../core/run.ts';
import { newRunId } from '../../pipeline/new-run.ts';
import { LaneLedger, type RuledRun } from '../../store/lanes.ts';
import { isLaneToBlame } from './lane-blame.ts';

const attemptAfter = (rulings: RuledRun[], lane: string): number =>
  comingAttempt(rulings.findLast((one) => one.lane === lane));

/** The number that the lane's next verification will have. */
export async function nextLaneAttempt({ cwd }: Pick<Context, 'cwd'>, lane: string): Promise<number> {
  return attemptAfter(await new LaneLedger((await locateProject(cwd)).workDir).read(), lane);
}

async function settle(context: Context, lane: string, request: VerifyRequest, check: LaneCheck, run?: Run) {
  const project = await locateProject(context.cwd);
  const isToBlame =
    check.verdict === 'unverified' &&
    // Where the change cannot be told, as outside a repository, nothing speaks against it.
    (await isLaneToBlame(context, project, request, check.defects, run).catch(() => false));
  await ensureWorkDir(project);
  return new LaneLedger(project.workDir).settle(lane, run?.id ?? newRunId(), (earlier) =>
    ruleOnLane(lane, attemptAfter(earlier, lane), { ...check, isToBlame }),
  );
}

/** What a lane should do after a finished run. A run counts once, however often it is asked about. */
export function ruleOnLaneRun(context: Context, lane: string, run: Run): Promise<LaneDecision> {
  return settle(context, lane, run.request ?? {}, { verdict: run.verdict, defects: run.defects }, run);
}

/** What a lane should do when its request was refused. It answers even where the count cannot be kept. */
export function ruleOnLaneRefusal(
  context: Context,
  lane: string,
  request: VerifyRequest,
  defect: Defect,
): Promise<LaneDecision> {
  const check: LaneCheck = { verdict: 'unverified', defects: [defect] };
  return settle(context, lane, request, check).catch(() => ruleOnLane(lane, 1, check));
}
