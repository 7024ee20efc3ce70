import { ensureWorkDir, locateProject } from '../../config/project.ts';
import type { Context } from '../../core/context.ts';
import { comingAttempt, type LaneRuling, ruleOnLane } from '../../core/lane.ts';
import type { Run } from '../../core/run.ts';
import { LaneLedger, type RuledRun } from '../../store/lanes.ts';

const attemptAfter = (rulings: RuledRun[], lane: string): number =>
  comingAttempt(rulings.findLast((one) => one.lane === lane));

/** The number that the lane's next verification will have. */
export async function nextLaneAttempt({ cwd }: Pick<Context, 'cwd'>, lane: string): Promise<number> {
  return attemptAfter(await new LaneLedger((await locateProject(cwd)).workDir).read(), lane);
}

/** What a lane should do after a finished run. A run counts once, however often it is asked about. */
export async function ruleOnLaneRun({ cwd }: Pick<Context, 'cwd'>, lane: string, run: Run): Promise<LaneRuling> {
  const project = await locateProject(cwd);
  await ensureWorkDir(project);
  return new LaneLedger(project.workDir).settle(lane, run.id, (earlier) =>
    ruleOnLane(lane, attemptAfter(earlier, lane), run),
  );
}
