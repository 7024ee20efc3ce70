import { ensureWorkDir, type Project } from '../config/project.ts';
import { randomId } from '../config/variables.ts';
import { describeEvent, type RunEvent } from '../core/context.ts';
import { INTERRUPTED, toDefect } from '../core/defect.ts';
import type { Plan } from '../core/plan.ts';
import { cellVerdict, RUN_FORMAT_VERSION, type Run } from '../core/run.ts';
import { decideVerdict } from '../core/verdict.ts';
import { makeScratch } from '../host/scratch.ts';
import { publishRun } from '../store/publish.ts';
import { RunStore } from '../store/runs.ts';
import { Runner } from './runner.ts';
import type { Services } from './services.ts';
import { clearBaseline } from './source-guard.ts';

export interface Job extends Pick<Run, 'visual' | 'intent'> {
  kind: Run['kind'];
  project: Project;
  plan: Plan;
  rounds: number;
  /** Gets the targets, plays and compares. It adds what it finds to the runner's run, and may throw a defect. */
  conduct(runner: Runner): Promise<void>;
}

function newRun({ kind, plan, rounds, visual, intent }: Job): Run {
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
    visual,
    intent,
    rounds,
    retryCount: 0,
    cells: [],
    findings: [],
    defects: [],
    warnings: plan.warnings,
    verdict: 'unverified',
  };
}

function conclude(run: Run): Run {
  const { findings } = run;
  const captures = run.cells.flatMap((cell) => cell.captures).filter(({ recheck }) => !recheck);
  const defects = [
    ...new Map([...run.defects, ...captures.flatMap((one) => one.defects)].map((one) => [one.message, one])).values(),
  ];
  const checked = run.cells.filter((cell) => cellVerdict(run, cell) !== 'unverified').length;
  return {
    ...run,
    status: defects.some(({ code }) => code === 'interrupted') ? 'interrupted' : 'done',
    completedAt: new Date().toISOString(),
    durationMs: Date.now() - Date.parse(run.createdAt),
    retryCount: run.retryCount + captures.filter(({ attempt, side }) => attempt > 1 && side === 'head').length,
    defects,
    verdict: decideVerdict({ planned: run.cells.length, checked, findings, defects }),
  };
}

/** Takes a job through every stage, and resolves to the run as it was stored. */
export async function runPipeline(job: Job, services: Services): Promise<Run> {
  const { project, plan } = job;
  const store = new RunStore(project.workDir);
  const run = newRun(job);
  await ensureWorkDir(project);
  const emit = (event: RunEvent) => {
    const stage = job.kind === 'verify' && describeEvent(event);
    if (stage) store.writeStage(run.id, stage).catch(() => {});
    services.emit(event);
  };
  await using scratch = await makeScratch();
  // The browser is given back last, because the pool then readies it for the next run, which takes the CPU.
  await using runner = new Runner(run, project, scratch.folder, { ...services, emit });
  for (const secret of plan.secrets) runner.redactor.add(secret);
  runner.lease(plan.browser);
  // Which variables are secret is known only once they have been typed, so the first record holds none.
  await store.write(runner.redactor.redactData({ ...run, url: '' }));
  services.emit({ type: 'run_started', id: run.id });
  try {
    await job.conduct(runner);
  } catch (error) {
    run.defects.push(services.signal.aborted ? INTERRUPTED : toDefect(error));
  }
  const finished = conclude(run);
  if (finished.sourceChanges && finished.verdict === 'passed') await clearBaseline(project);
  return await publishRun(finished, scratch.folder, store, runner.redactor);
}
