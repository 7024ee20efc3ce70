import { isAccepted, totalCost } from '../../core/attempt.ts';
import { LANE_ATTEMPTS } from '../../core/lane.ts';
import { type Lane, RESCUES_PER_SPRINT } from '../../core/sprint.ts';
import { clip, oneLine } from '../../core/text.ts';
import { type AttemptLoop, runAttempts } from '../attempts.ts';
import { branchTip, filesBetween, makeCommit, setBranch } from '../commits.ts';
import { Worktree } from '../worktree.ts';
import { isRescue } from './implementer.ts';
import { judgeLane } from './judge.ts';
import { laneName, type SprintContext } from './sprint-context.ts';

/** A retry goes on with the work that is there; after a conflict, merged with the branch; a rescue starts afresh. */
async function prepare({ options: { sprint } }: SprintContext, lane: Lane, worktree: Worktree): Promise<void> {
  const last = lane.attempts.at(-1);
  const { tip } = sprint;
  if (!last?.commit || isRescue(last.number + 1)) await worktree.reset(tip);
  else if (last.outcome === 'conflict') await worktree.replay(last.commit, tip);
  else return worktree.reset(last.commit);
  lane.base = tip;
}

function attemptLoopFor(sprintContext: SprintContext, lane: Lane, worktree: Worktree): AttemptLoop {
  const { context, caps, implement, redactor } = sprintContext.options;
  const say = (type: 'notice' | 'progress', number: number, text: string) =>
    context.emit({ type, text: `${lane.id}, ${isRescue(number) ? 'rescue' : `attempt ${number}`}: ${text}` });
  return {
    attempts: lane.attempts,
    maxAttempts: LANE_ATTEMPTS + (lane.rescued ? 1 : 0),
    cooldownMs: 0,
    caps,
    signal: context.signal,
    save: () => sprintContext.save(),
    prepare: () => prepare(sprintContext, lane, worktree),
    inTurn(work) {
      lane.status = 'waiting';
      return sprintContext.agents.add(work);
    },
    async work(attempt, budget) {
      lane.status = 'implementing';
      await sprintContext.save();
      say('progress', attempt.number, 'implementing');
      return implement(lane, attempt, worktree, budget);
    },
    capture: () => worktree.capture(lane.base as string),
    async judge(attempt) {
      say('progress', attempt.number, 'verifying');
      return redactor.redactData(await judgeLane(sprintContext, lane, worktree, attempt));
    },
    onJudged: ({ number, outcome, feedback = '' }) =>
      say('notice', number, `${outcome}. ${clip(oneLine(feedback), 200)}`),
  };
}

/** Leaves a failed lane's last work on a branch. */
async function keepWork({ options }: SprintContext, lane: Lane): Promise<void> {
  const { context, sprint } = options;
  const { commit } = lane.attempts.at(-1) ?? {};
  if (!commit || !lane.base || (await filesBetween(context, lane.base, commit)).length === 0) return;
  lane.branch = `${sprint.branch}-failed-${laneName(lane)}`;
  if (await branchTip(context, lane.branch)) return;
  const message = `${oneLine(lane.id)}: work that failed its verification`;
  await setBranch(context, lane.branch, await makeCommit(context, { from: commit, parent: lane.base, message }));
}

/** Takes a lane to its end, from wherever it stands. */
export async function runLane(sprintContext: SprintContext, lane: Lane): Promise<void> {
  const { context, repository, sprint, mayRescue, caps } = sprintContext.options;
  const worktree = await Worktree.named(context, repository, `${laneName(lane)}-${sprint.id}`);
  try {
    await worktree.open(lane.attempts.findLast(({ commit }) => commit)?.commit ?? lane.base ?? sprint.tip);
    let last = await runAttempts(attemptLoopFor(sprintContext, lane, worktree));
    const rescues = sprint.lanes.filter(({ rescued }) => rescued).length;
    const hasRoom = rescues < RESCUES_PER_SPRINT && totalCost(lane.attempts) < caps.costUsd;
    if (last && !isAccepted(last) && !lane.rescued && mayRescue && hasRoom) {
      lane.rescued = true;
      last = await runAttempts(attemptLoopFor(sprintContext, lane, worktree));
    }
    if (!lane.commit) await keepWork(sprintContext, lane);
    lane.status = !lane.commit ? 'failed' : last?.outcome === 'success' ? 'integrated' : 'advanced';
    await sprintContext.save();
  } finally {
    // The edits of an attempt that was broken off are there for the next start.
    if (lane.attempts.every(({ commit }) => commit)) await worktree.remove();
  }
}
