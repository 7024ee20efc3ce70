import fs from 'node:fs/promises';
import path from 'node:path';
import type { Change, Revision } from '../core/change.ts';
import type { Context } from '../core/context.ts';
import { DefectError } from '../core/defect.ts';
import { makeWorkFolder, sweepWorkFolders } from '../host/cache-folder.ts';
import { gitComplaint, gitIn, resolveNames } from '../host/git-objects.ts';
import { fillBorrowedRepository } from './borrowed-repository.ts';
import { copyOutsideLinks, type OutsideLinks } from './data/outside-links.ts';
import { copyIncludedFiles, listIncludedFiles } from './included-files.ts';
import { openRepository } from './repository.ts';

export interface Checkout extends AsyncDisposable {
  root: string;
  /** The project within it. It is empty where the revision has no such folder. */
  folder: string;
  /** The ignored files that `.worktreeinclude` named, from the root. */
  copied: string[];
  outsideLinks: OutsideLinks;
}

async function explain(context: Context, { tree, label }: Revision, error: unknown): Promise<DefectError> {
  if (error instanceof DefectError) return error;
  const [stored] = await resolveNames(gitIn(context, context.cwd), [`${tree}^{tree}`]);
  if (!stored) return new DefectError('git_failed', `Git no longer has the files of ${label}.`, 'Run the check again.');
  const complaint = gitComplaint(error);
  const hint = /\blfs\b/i.test(complaint)
    ? 'Install Git LFS, and run `git lfs fetch --all`.'
    : 'See that the disk has room, and that git itself can check this revision out.';
  return new DefectError('git_failed', `Could not check out ${label}: ${complaint}`, hint);
}

/** A clean, detached copy of a revision in the user's cache folder. It adds nothing to the user's repository. */
export async function checkOut(
  context: Context,
  change: Pick<Change, 'projectPath'>,
  revision: Revision,
  purpose?: string,
): Promise<Checkout> {
  if (![revision.tree, revision.commit ?? revision.tree].every((id) => /^[0-9a-f]{40,64}$/.test(id))) {
    throw new DefectError('git_failed', `${revision.label} is not named by a git object.`, 'Run the check again.');
  }
  const [repository] = await Promise.all([openRepository(context), sweepWorkFolders(context.env)]);
  const work = await makeWorkFolder(context.env, purpose);
  try {
    const root = path.join(work.folder, 'repo');
    const included = await listIncludedFiles(context, repository);
    await fillBorrowedRepository(context, repository, root, revision);
    const copied = await copyIncludedFiles(included, repository.root, root);
    const outsideLinks = await copyOutsideLinks(root, repository.root);
    const folder = path.join(root, change.projectPath);
    await fs.mkdir(folder, { recursive: true });
    return { root, folder, copied, outsideLinks, [Symbol.asyncDispose]: work[Symbol.asyncDispose] };
  } catch (error) {
    await work[Symbol.asyncDispose]();
    context.signal.throwIfAborted();
    throw await explain(context, revision, error);
  }
}
