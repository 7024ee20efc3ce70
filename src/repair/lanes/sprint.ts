import path from 'node:path';
import { readEditable } from '../../config/editable-text.ts';
import { withRunbook } from '../../config/runbook-edit.ts';
import { LIMITS } from '../../core/limits.ts';
import { isMerged, type Lane } from '../../core/sprint.ts';
import { writeWhole } from '../../host/files.ts';
import { filesBetween, makeCommit } from '../commits.ts';
import { Worktree } from '../worktree.ts';
import { runLane } from './lane.ts';
import { SprintContext, type SprintOptions } from './sprint-context.ts';

/** Starts each lane once those that it requires are on the branch. What stops one lane dead stops them all. */
async function runLanes(sprintContext: SprintContext, halt: AbortController): Promise<void> {
  const { lanes } = sprintContext.options.sprint;
  const runs = new Map<Lane, Promise<void>>();
  const play = async (lane: Lane) => {
    if (isMerged(lane) || lane.status === 'failed') return;
    const required = lanes.filter(({ id }) => lane.requires.includes(id));
    await Promise.all(required.map(start));
    if (required.every(isMerged)) return runLane(sprintContext, lane);
    lane.status = 'blocked';
  };
  const start = (lane: Lane): Promise<void> => {
    if (!runs.has(lane)) runs.set(lane, play(lane));
    return runs.get(lane) as Promise<void>;
  };
  await Promise.all(lanes.map((lane) => start(lane).catch((error) => halt.abort(error))));
  halt.signal.throwIfAborted();
}

/** It comes after the lanes, so that it conflicts with none of them, and before the check of the whole. */
async function commitRunbook(sprintContext: SprintContext): Promise<void> {
  const { context, repository, sprint } = sprintContext.options;
  const { bootstrap } = sprint;
  if (!bootstrap || bootstrap.commit || (await sprintContext.configAt(sprint.tip)).runbook) return;
  const worktree = await Worktree.named(context, repository, `run-book-${sprint.id}`);
  try {
    await worktree.reset(sprint.tip);
    const file = path.join(worktree.root, sprintContext.configFile);
    await writeWhole(file, withRunbook(await readEditable(file), bootstrap.runbook));
    const from = await worktree.capture(sprint.tip);
    if ((await filesBetween(context, sprint.tip, from)).length === 0) return;
    bootstrap.commit = await makeCommit(context, { from, parent: sprint.tip, message: 'Add a run-book for Looksee' });
    sprint.tip = bootstrap.commit;
    await sprintContext.save();
    await sprintContext.syncBranch();
  } finally {
    await worktree.remove();
  }
}

async function verifyWhole(sprintContext: SprintContext): Promise<void> {
  const { context, sprint } = sprintContext.options;
  const all = [...new Set(sprint.lanes.filter(isMerged).flatMap(({ criteria }) => criteria))];
  const criteria = all.slice(0, LIMITS.criteria.value);
  context.emit({ type: 'progress', text: `Verifying ${sprint.branch} as a whole` });
  sprint.final = (await sprintContext.check({ base: sprint.base, commit: sprint.tip }, criteria)).check;
  if (all.length === criteria.length) return;
  const summary = `Only the first ${criteria.length} of ${all.length} criteria were judged again on the whole branch.`;
  sprint.final.findings.push({ code: 'warning', blocking: false, summary });
}

/** Runs a sprint to its end, or takes up one that was broken off. It changes the record as it goes. */
export async function runSprint(optionsFor: (signal: AbortSignal) => Promise<SprintOptions>, signal: AbortSignal) {
  const halt = new AbortController();
  const sprintContext = new SprintContext(await optionsFor(AbortSignal.any([signal, halt.signal])));
  const { sprint } = sprintContext.options;
  Object.assign(sprint, { status: 'running', pid: process.pid });
  try {
    await sprintContext.save();
    await sprintContext.syncBranch();
    await runLanes(sprintContext, halt);
    if (sprint.lanes.some(isMerged)) {
      await commitRunbook(sprintContext);
      await verifyWhole(sprintContext);
    }
    sprint.completedAt = new Date().toISOString();
  } finally {
    sprint.status = sprint.completedAt ? 'done' : 'interrupted';
    await sprintContext.save();
  }
}
