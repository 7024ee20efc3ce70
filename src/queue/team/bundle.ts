import fs from 'node:fs/promises';
import path from 'node:path';
import type { SourceRepository } from '../../app/repository.ts';
import { DefectError } from '../../core/defect.ts';
import { LIMITS } from '../../core/limits.ts';
import { writeWhole } from '../../host/files.ts';
import { type GitContext, git } from '../../host/git.ts';
import { commitSnapshot, gitComplaint, gitIn, PRIVATE_INDEX } from '../../host/git-objects.ts';
import { makeScratch } from '../../host/scratch.ts';

const REF = 'refs/heads/sent';
/** Outside a repository nothing says what is private, so these stay behind. */
const LEFT_BEHIND = 'node_modules\n.venv\n.env\n.env.*\n.looksee\n.verfix\n';

export interface Bundle {
  trees: string[];
  bytes: Uint8Array<ArrayBuffer>;
}

const init = (context: GitContext, tree: string | undefined, ...more: string[]) =>
  git(context, 'init', '--quiet', '--template=', `--object-format=${tree?.length === 64 ? 'sha256' : 'sha1'}`, ...more);

async function snapshotFolder(bare: GitContext, folder: string): Promise<string> {
  await writeWhole(path.join(bare.cwd, 'info', 'exclude'), LEFT_BEHIND);
  const inFolder = gitIn(bare, folder, { GIT_DIR: bare.cwd, GIT_WORK_TREE: folder });
  await git(inFolder, ...PRIVATE_INDEX, 'add', '--all');
  return (await git(inFolder, 'write-tree')).trim();
}

/**
 * A git bundle of some of a repository's trees, or else of the files in `context.cwd`. It has a commit for each tree
 * and none of the history, and is made apart, so that the user's repository gains no ref.
 */
export async function makeBundle(
  context: GitContext,
  source?: { repository: SourceRepository; trees: string[] },
): Promise<Bundle> {
  await using scratch = await makeScratch();
  const bare = gitIn(context, scratch.folder, { GIT_DIR: scratch.folder });
  const file = path.join(scratch.folder, 'change.bundle');
  let trees = source?.trees ?? [];
  try {
    await init(bare, trees[0], '--bare');
    const objects = source && `${path.join(source.repository.commonDir, 'objects')}\n`;
    if (objects) await writeWhole(path.join(scratch.folder, 'objects', 'info', 'alternates'), objects);
    else trees = [await snapshotFolder(bare, context.cwd)];
    let tip: string | undefined;
    for (const tree of trees) tip = await commitSnapshot(bare, tree, tip);
    await git(bare, ...PRIVATE_INDEX, 'update-ref', REF, tip as string);
    await git(bare, 'bundle', 'create', '--quiet', file, REF);
  } catch (error) {
    context.signal.throwIfAborted();
    const hint = 'In a partial clone, `git fetch --refetch` brings the files that are missing.';
    throw new DefectError('git_failed', `The change could not be bundled: ${gitComplaint(error)}`, hint);
  }
  if ((await fs.stat(file)).size <= LIMITS.transferBytes.value) return { trees, bytes: await fs.readFile(file) };
  const message = `The project's files are over the limit of ${LIMITS.transferBytes.value} bytes for a server.`;
  throw new DefectError('limit_exceeded', message, 'Have git ignore what is generated, or check without --server.');
}

/** Makes `context.cwd` a repository that has the bundle's trees, with the last one checked out. */
export async function openBundle(context: GitContext, { trees, bytes }: Bundle): Promise<void> {
  const here = gitIn(context, context.cwd);
  const file = path.join(context.cwd, '.git', 'change.bundle');
  try {
    await init(here, trees[0]);
    await fs.writeFile(file, bytes);
    await git(here, ...PRIVATE_INDEX, 'fetch', '--quiet', '--no-auto-gc', '--no-recurse-submodules', file, REF);
    await git(here, ...PRIVATE_INDEX, 'checkout', '--quiet', '--detach', 'FETCH_HEAD');
  } catch (error) {
    context.signal.throwIfAborted();
    const message = `The worker could not open the change: ${gitComplaint(error)}`;
    throw new DefectError('git_failed', message, 'See that the worker has git 2.31 or later, and room on its disk.');
  }
}
