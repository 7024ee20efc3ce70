import path from 'node:path';
import type { Project } from '../config/project.ts';
import type { Context } from '../core/context.ts';
import { DefectError } from '../core/defect.ts';
import type { Run } from '../core/run.ts';
import { executableCommand } from '../host/executable-command.ts';
import { writeWhole } from '../host/files.ts';
import { runLink } from '../store/dashboard-link.ts';
import { RunStore } from '../store/runs.ts';
import { junitReport } from './junit.ts';

export interface StoredRun {
  run: Run;
  runsRoot: string;
  /** How a shell starts Looksee in this project. */
  command: string;
  /** The run's page, while a dashboard is up. */
  link?: string;
}

async function writeJunit(file: string, run: Run): Promise<void> {
  try {
    await writeWhole(file, junitReport(run));
  } catch (error) {
    const message = `The run ${run.id} ${run.verdict}, but its report could not be written: ${(error as Error).message}`;
    throw new DefectError('run_failed', message, 'Give --junit a file that can be written.');
  }
}

/** Writes the report that was asked for, and gives the run with what a presenter needs. */
export async function deliver(run: Run, project: Project, { env }: Context, junit?: string): Promise<StoredRun> {
  if (junit) await writeJunit(path.resolve(project.root, junit), run);
  const link = await runLink(project.root, run.id, env);
  return { run, runsRoot: new RunStore(project.workDir).root, command: executableCommand(project.root, env), link };
}
