import fs from 'node:fs/promises';
import path from 'node:path';
import PQueue from 'p-queue';
import { ensureWorkDir, type Project } from '../config/project.ts';
import type { SourcePolicy } from '../core/config.ts';
import type { Context } from '../core/context.ts';
import { DefectError, toDefect } from '../core/defect.ts';
import type { Finding } from '../core/finding.ts';
import type { SourceChanges } from '../core/run.ts';
import { describeEdits, sourceEditFinding } from '../core/source-edits.ts';
import { clip, oneLine } from '../core/text.ts';
import { swallow } from '../host/debug-log.ts';
import { findRepository, type Repository } from '../host/git.ts';
import { snapshotTree } from '../host/git-snapshot.ts';
import { hashFile, isAsCommitted, listUncommitted } from '../host/uncommitted.ts';
import { BASELINE_NAME, readBaseline, writeBaseline } from '../store/baseline.ts';
import type { StepResult } from './runner.ts';

export interface GuardOptions {
  policy: SourcePolicy;
  reset: boolean;
  /** Files that the run itself writes into the project, such as a report: they are nobody's edit. */
  outputs?: string[];
}

const OPEN_FILES = 16;

const pathFrom = (root: string, file: string): string => path.relative(root, file).replaceAll(path.sep, '/');

function sourceFilter({ root, workDir }: Project, outputs: string[]): (name: string) => boolean {
  const written = ['runs/', 'state/', BASELINE_NAME].map((name) => `${pathFrom(root, workDir)}/${name}`);
  const reports = outputs.map((file) => pathFrom(root, path.resolve(root, file)));
  return (name) =>
    !/(?:^|\/)node_modules\//.test(name) && !reports.includes(name) && !written.some((one) => name.startsWith(one));
}

async function compareWithBaseline(
  context: Context,
  project: Project,
  repository: Repository,
  { reset, outputs = [] }: GuardOptions,
): Promise<SourceChanges> {
  // Git names files by their real path, and the project may have been reached through a link.
  const [root, { head, files }, baseline] = await Promise.all([
    fs.realpath(project.root),
    listUncommitted(context, repository),
    readBaseline(project.workDir),
  ]);
  const isSource = sourceFilter(project, outputs);
  const uncommitted: string[] = [];
  for (const entry of files) {
    const name = pathFrom(root, entry.file);
    if (isSource(name) && !(await isAsCommitted(entry))) uncommitted.push(name);
  }
  const digests = (names: string[]) =>
    new PQueue({ concurrency: OPEN_FILES }).addAll(
      names.map((name) => async () => [name, await hashFile(path.join(root, name))] as const),
    );
  const configPath = pathFrom(project.root, project.configFile);

  if (reset || typeof baseline === 'string' || (baseline.head ?? '') !== head) {
    await ensureWorkDir(project);
    await writeBaseline(project.workDir, { head, files: Object.fromEntries(await digests(uncommitted)) });
    const note = baseline === 'corrupt' ? { note: 'The baseline was corrupt, and was taken again.' } : {};
    return { ...describeEdits([], configPath), baseline_captured: true, ...note };
  }

  // A file that the baseline holds and git no longer lists was put back or removed, which is an edit too.
  const before = new Map(Object.entries(baseline.files));
  const now = await digests([...before.keys()].filter(isSource));
  const changed = now.filter(([name, digest]) => digest !== before.get(name)).map(([name]) => name);
  return describeEdits([...new Set([...uncommitted.filter((name) => !before.has(name)), ...changed])], configPath);
}

/** What was edited since the repair loop began, anywhere in the repository. Paths start at the project's folder. */
export async function checkSourceEdits(
  context: Context,
  project: Project,
  repository: Repository,
  options: GuardOptions,
): Promise<{ changes: SourceChanges; finding?: Finding }> {
  try {
    const changes = await compareWithBaseline(context, project, repository, options);
    return { changes, finding: sourceEditFinding(changes, options.policy) };
  } catch (error) {
    context.signal.throwIfAborted();
    const reason = (error as { stderr?: string }).stderr || toDefect(error).message;
    const note = `Source edits could not be checked: ${clip(oneLine(reason), 200)}`;
    if (options.policy !== 'block') return { changes: { ...describeEdits([], ''), note } };
    throw new DefectError('run_failed', note, 'Make `git status` work here, or run with --source-policy warn.');
  }
}

/** What git says of the files that a run checks; nothing outside a repository. */
export async function readWorkingTree(context: Context, project: Project, guard: GuardOptions): Promise<StepResult> {
  const repository = await findRepository(context);
  if (!repository) return {};
  const [tree, { changes, finding }] = await Promise.all([
    // The verdict does not depend on the hash, so a file that git cannot read costs only that.
    snapshotTree(context, repository).catch(swallow),
    checkSourceEdits(context, project, repository, guard),
  ]);
  return { tree, sourceChanges: changes, findings: finding && [finding] };
}
