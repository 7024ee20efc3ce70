import type { ChainOptions } from '../browser/play-chain.ts';
import { ensureWorkDir, type Project } from '../config/project.ts';
import { randomId } from '../config/variables.ts';
import type { Capture } from '../core/capture.ts';
import type { RunEvent } from '../core/context.ts';
import { type Defect, INTERRUPTED, toDefect } from '../core/defect.ts';
import type { Plan } from '../core/plan.ts';
import { cellVerdict, RUN_FORMAT_VERSION, type Run } from '../core/run.ts';
import { decideVerdict } from '../core/verdict.ts';
import { makeScratch } from '../host/scratch.ts';
import { SavedLogins } from '../store/logins.ts';
import { publishRun } from '../store/publish.ts';
import { Redactor } from '../store/redactor.ts';
import { RunStore } from '../store/runs.ts';
import { play } from './play.ts';
import { ruleOnCell } from './rule.ts';
import type { Services } from './services.ts';
import { clearBaseline, type GuardOptions } from './source-guard.ts';
import { readWorkingTree, type WorkingTree } from './working-tree.ts';

export interface Job {
  kind: Run['kind'];
  project: Project;
  plan: Plan;
  rounds: number;
  /** Without it, the run neither reads the working tree nor guards it. */
  guard?: GuardOptions;
  inspect?: ChainOptions['inspect'];
}

function newRun({ kind, plan, rounds }: Job): Run {
  const cells = plan.chains.flatMap(({ viewport, cells }) =>
    cells.map(({ key, flow }) => ({ key, flow: flow.label, flowId: flow.id, viewport: viewport.name, captures: [] })),
  );
  return {
    formatVersion: RUN_FORMAT_VERSION,
    id: `exec_${Date.now()}_${randomId(6)}`,
    kind,
    status: 'running',
    pid: process.pid,
    createdAt: new Date().toISOString(),
    durationMs: 0,
    task: plan.task,
    url: plan.baseUrl,
    mode: plan.mode,
    rounds,
    retryCount: 0,
    cells,
    findings: [],
    defects: [],
    warnings: plan.warnings,
    verdict: 'unverified',
  };
}

function conclude(run: Run, { tree, changes, finding }: WorkingTree, ownDefects: Defect[]): Run {
  const rulings = run.cells.map(ruleOnCell);
  const findings = [...rulings.flatMap((one) => one.findings), ...(finding ? [finding] : [])];
  const all = [...ownDefects, ...rulings.flatMap((one) => one.defects)];
  const defects = all.filter(({ message }, index) => all.findIndex((other) => other.message === message) === index);
  const isInterrupted = defects.some(({ code }) => code === 'interrupted');
  const checked = run.cells.filter((cell) => cellVerdict(run, cell) !== 'unverified').length;
  return {
    ...run,
    status: isInterrupted ? 'interrupted' : 'done',
    completedAt: new Date().toISOString(),
    durationMs: Date.now() - Date.parse(run.createdAt),
    retryCount:
      run.retryCount + run.cells.flatMap(({ captures }) => captures).filter(({ attempt }) => attempt > 1).length,
    tree,
    sourceChanges: changes,
    findings,
    defects,
    verdict: decideVerdict({ planned: run.cells.length, checked, findings, defects }),
  };
}

/** Takes a job through every stage, and resolves to the run as it was stored. */
export async function runPipeline(job: Job, services: Services): Promise<Run> {
  const { project, plan } = job;
  const store = new RunStore(project.workDir);
  const redactor = new Redactor(plan.secrets);
  const run = newRun(job);
  const cells = new Map(run.cells.map((cell) => [cell.key, cell]));
  const defects: Defect[] = [];
  const noteDefect = (error: unknown) => void defects.push(services.signal.aborted ? INTERRUPTED : toDefect(error));

  await ensureWorkDir(project);
  await using scratch = await makeScratch();
  // Which variables are secret is known only once they have been typed, so the first record holds none.
  await store.write({ ...run, url: '', task: redactor.redact(run.task) });
  const workingTree = job.guard && readWorkingTree(services, project, job.guard).catch(noteDefect);
  try {
    await using lease = await services.browsers.lease(plan.browser, services);
    run.retryCount = lease.failedLaunches;
    const emit = (event: RunEvent) => services.emit(redactor.redactData(event));
    const { baseUrl, settings } = plan;
    await play(plan, job.rounds, {
      stage: {
        cwd: services.cwd,
        signal: services.signal,
        emit,
        baseUrl,
        settings,
        secrets: redactor,
        scratch: scratch.folder,
      },
      lease,
      logins: new SavedLogins(project.workDir),
      side: 'head',
      inspect: job.inspect,
      record: (key: string, capture: Capture) => cells.get(key)?.captures.push(capture),
    });
  } catch (error) {
    noteDefect(error);
  }

  const finished = conclude(run, (await workingTree) ?? {}, defects);
  if (finished.sourceChanges && finished.verdict === 'passed') await clearBaseline(project);
  return await publishRun(finished, scratch.folder, store, redactor);
}
