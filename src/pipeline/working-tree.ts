import type { Project } from '../config/project.ts';
import type { Context } from '../core/context.ts';
import type { Finding } from '../core/finding.ts';
import type { SourceChanges } from '../core/run.ts';
import { findRepository } from '../host/git.ts';
import { snapshotTree } from '../host/git-snapshot.ts';
import { checkSourceEdits, type GuardOptions } from './source-guard.ts';

export interface WorkingTree {
  tree?: string;
  changes?: SourceChanges;
  finding?: Finding;
}

/** What git says of the files that a run checks; nothing outside a repository. */
export async function readWorkingTree(context: Context, project: Project, guard: GuardOptions): Promise<WorkingTree> {
  const repository = await findRepository(context);
  if (!repository) return {};
  const [tree, edits] = await Promise.all([
    // The verdict does not depend on the hash, so a file that git cannot read costs only that.
    snapshotTree(context, repository).catch(() => undefined),
    checkSourceEdits(context, project, repository, guard),
  ]);
  return { tree, ...edits };
}
