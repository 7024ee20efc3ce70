import path from 'node:path';
import { z } from 'zod';
import { openRepository } from '../app/repository.ts';
import { type LoadedProject, loadProject } from '../config/load-project.ts';
import { ensureWorkDir } from '../config/project.ts';
import { sprintSession } from '../core/attempt.ts';
import { FIX_DEFAULTS } from '../core/fix-options.ts';
import { negatedOption, numberOption, option, switchOption } from '../core/options.ts';
import { deadlineSchema } from '../core/order.ts';
import { SPRINT_FORMAT_VERSION, type Sprint, type SprintTask } from '../core/sprint.ts';
import { milliseconds } from '../core/steps.ts';
import { nonEmpty } from '../core/target.ts';
import { fileSafe } from '../core/text.ts';
import { git } from '../host/git.ts';
import { gitIn } from '../host/git-objects.ts';
import { hashJson } from '../host/hash.ts';
import { projectRedactor } from '../pipeline/project-secrets.ts';
import type { Services } from '../pipeline/services.ts';
import { claudeAgent } from '../repair/agent/claude.ts';
import { branchTip, headCommit } from '../repair/commits.ts';
import { claudeImplementer, commandImplementer } from '../repair/lanes/implementer.ts';
import { runSprint } from '../repair/lanes/sprint.ts';
import type { SprintOptions } from '../repair/lanes/sprint-context.ts';
import { readPlan } from '../repair/lanes/sprint-plan.ts';
import { verifierFor } from '../repair/verifier.ts';
import { type SprintResult, sprintLines, sprintResult } from '../report/sprint-result.ts';
import { claimFolder } from '../store/claim.ts';
import { SprintStore } from '../store/sprints.ts';
import { defineOperation } from './operation.ts';

const sprintRequestSchema = z.strictObject({
  plan: nonEmpty,
  agent: option(nonEmpty, 'The implementing agent, given the prompt on its input; the Claude Agent SDK by default.', {
    value: '<command>',
  }),
  concurrency: numberOption(z.number().int().min(1).max(32), 3, 'Agents at work at once'),
  rescue: negatedOption('Give no failed lane to a fresh agent.'),
  fresh: switchOption('Start the plan anew, on a new branch, and do not take up its earlier sprint.'),
  model: nonEmpty.default(FIX_DEFAULTS.model).describe(`The Claude model; ${FIX_DEFAULTS.model} by default.`),
  maxTurns: numberOption(z.number().int().min(1).max(1000), 50, 'Turns of one attempt'),
  maxBudgetUsd: numberOption(z.number().positive(), 10, 'US dollars for one lane'),
  agentTimeout: numberOption(milliseconds, 1_200_000, "The agent's time for one attempt, in ms"),
  deadline: numberOption(deadlineSchema, 1_800_000, 'The time for one verification, in ms'),
});

type SprintRequest = z.output<typeof sprintRequestSchema>;

/** The same tasks are the same sprint, which is how one is taken up again. Each `fresh` start has the next number. */
async function sprintId(services: Services, store: SprintStore, { plan, fresh }: SprintRequest, tasks: SprintTask[]) {
  const stem = `${fileSafe(path.parse(plan).name).replace(/^-|-$/g, '') || 'plan'}-${hashJson(tasks).slice(0, 6)}`;
  const idOf = (count: number) => (count === 1 ? stem : `${stem}-${count}`);
  let count = 1;
  while (await store.read(idOf(count + 1))) count++;
  if (!fresh && (await store.read(idOf(count)))) return idOf(count);
  while ((await store.read(idOf(count))) || (await branchTip(services, `sprint/${idOf(count)}`))) count++;
  return idOf(count);
}

async function newSprint(services: Services, id: string, plan: string, tasks: SprintTask[]): Promise<Sprint> {
  const base = await headCommit(services);
  if ((await git(services, 'status', '--porcelain', '--untracked-files=no')).trim()) {
    services.emit({ type: 'warning', text: 'The sprint starts from HEAD: your uncommitted edits are no part of it.' });
  }
  return {
    formatVersion: SPRINT_FORMAT_VERSION,
    id,
    status: 'running',
    pid: process.pid,
    createdAt: new Date().toISOString(),
    plan,
    branch: `sprint/${id}`,
    base,
    tip: base,
    lanes: tasks.map((task) => ({ ...task, status: 'waiting', attempts: [] })),
  };
}

async function sprintOptions(
  context: Services,
  { project, config }: LoadedProject,
  request: SprintRequest,
  sprint: Sprint,
) {
  const { agent, model, maxTurns, maxBudgetUsd, agentTimeout, deadline } = request;
  const redactor = await projectRedactor(context, project, [config]);
  return {
    context,
    project,
    sprint,
    redactor,
    repository: await openRepository(context),
    store: new SprintStore(project.workDir),
    implement: agent
      ? commandImplementer(context, agent, redactor)
      : claudeImplementer(await claudeAgent({ ...context, folders: [context.cwd], model, redactor })),
    verify: verifierFor(context, config, sprintSession(sprint.id), deadline),
    caps: { turns: maxTurns, costUsd: maxBudgetUsd, durationMs: agentTimeout },
    concurrency: request.concurrency,
    mayRescue: request.rescue,
  } satisfies SprintOptions;
}

export const sprintOperation = defineOperation({
  name: 'sprint',
  description: 'Have agents implement tasks side by side, verify each, and integrate those that hold into one branch.',
  input: sprintRequestSchema,
  async handler(request, given): Promise<SprintResult> {
    const tasks = await readPlan(path.resolve(given.cwd, request.plan), given);
    const loaded = await loadProject(given, undefined, { optional: true });
    const services = { ...given, ...gitIn({ ...given, env: loaded.env }, given.cwd) };
    await openRepository(services);
    await ensureWorkDir(loaded.project);
    const store = new SprintStore(loaded.project.workDir);
    const id = await sprintId(services, store, request, tasks);
    await using _claim = await claimFolder(store.folder(id), `the sprint ${id}`);
    const stored = await store.read(id);
    const sprint = stored ?? (await newSprint(services, id, request.plan, tasks));
    if (stored) {
      const text =
        stored.status === 'done' ? 'has ended already; --fresh runs its plan anew' : 'goes on where it stopped';
      services.emit({ type: 'notice', text: `The sprint ${id} ${text}.` });
    }
    if (sprint.status !== 'done') {
      await runSprint((signal) => sprintOptions({ ...services, signal }, loaded, request, sprint), services.signal);
    }
    return sprintResult(sprint, store.folder(id));
  },
  command: { args: '<plan>', format: 'auto', lines: sprintLines },
});
