import fs from 'node:fs/promises';
import path from 'node:path';
import type { Revision } from '../core/change.ts';
import type { Context } from '../core/context.ts';
import { DefectError } from '../core/defect.ts';
import { exists, readText, unlessMissing } from '../host/files.ts';
import { git } from '../host/git.ts';
import { commitSnapshot, type Gitlink, gitIn, gitlinksOf, PRIVATE_INDEX, resolveNames } from '../host/git-objects.ts';
import { copyLargeFiles } from '../host/git-snapshot.ts';
import { openRepository, type SourceRepository } from './repository.ts';

type LendingRepository = Pick<SourceRepository, 'root' | 'gitDir' | 'commonDir'>;

/** The least that git takes for a repository. It reads the source's objects, and writes only its own. */
async function writeSkeleton(gitDir: string, source: LendingRepository, isSha256: boolean): Promise<void> {
  const write = (name: string, text: string) => fs.writeFile(path.join(gitDir, name), text);
  await Promise.all(['objects/info', 'refs'].map((name) => fs.mkdir(path.join(gitDir, name), { recursive: true })));
  const format = isSha256 ? '1\n[extensions]\nobjectFormat = sha256' : '0';
  await Promise.all([
    write('HEAD', 'ref: refs/heads/unborn\n'),
    write(
      'config',
      `[gc]\nauto = 0\n[core]\nhooksPath = /dev/null\nfsmonitor = false\nrepositoryFormatVersion = ${format}\n`,
    ),
    write('objects/info/alternates', `${path.join(source.commonDir, 'objects')}\n`),
    unlessMissing(fs.copyFile(path.join(source.commonDir, 'shallow'), path.join(gitDir, 'shallow'))),
  ]);
}

/** A submodule's repository: in its folder, or where git keeps it after the folder has gone. */
async function findSubmodule(
  context: Context,
  parent: LendingRepository,
  folder: string,
): Promise<LendingRepository | undefined> {
  const root = path.join(parent.root, folder);
  if (await exists(path.join(root, '.git'))) return openRepository(gitIn(context, root));
  const gitDir = path.join(parent.gitDir, 'modules', folder);
  return (await exists(path.join(gitDir, 'objects'))) ? { root, gitDir, commonDir: gitDir } : undefined;
}

async function fillSubmodule(context: Context, parent: LendingRepository, root: string, { folder, commit }: Gitlink) {
  const source = await findSubmodule(context, parent, folder);
  if (!source) {
    const text = `The submodule ${folder} is not checked out, so it stays empty. \`git submodule update --init --recursive\` fetches it.`;
    return context.emit({ type: 'warning', text });
  }
  const target = path.join(root, folder);
  const inSource = gitIn(context, target, { GIT_DIR: source.gitDir, GIT_WORK_TREE: target });
  const [tree] = await resolveNames(inSource, [`${commit}^{tree}`]);
  if (tree) return fillBorrowedRepository(context, source, target, { tree, commit });
  const hint = `Run \`git fetch origin ${commit}\` in ${folder}.`;
  throw new DefectError('git_failed', `The submodule ${folder} lacks the commit ${commit.slice(0, 7)}.`, hint);
}

async function warnOfPointers(context: Context, root: string): Promise<void> {
  if (!(await readText(path.join(root, '.gitattributes')))?.includes('filter=lfs')) return;
  if ((await git(context, 'config', '--default=', 'filter.lfs.smudge')).trim()) return;
  const text = 'Git LFS is not set up, so its files are only pointers. Run `git lfs install` and `git lfs pull`.';
  context.emit({ type: 'warning', text });
}

/** Makes `root` a detached checkout with a repository of its own, so that the source gains no worktree and no ref. */
export async function fillBorrowedRepository(
  context: Context,
  source: LendingRepository,
  root: string,
  { tree, commit }: Omit<Revision, 'label'>,
): Promise<void> {
  const gitDir = path.join(root, '.git');
  await writeSkeleton(gitDir, source, tree.length === 64);
  // The files are written under the source's settings, so its filters (LFS), line endings and lazy fetches apply.
  const place = { GIT_DIR: source.gitDir, GIT_WORK_TREE: root, GIT_INDEX_FILE: path.join(gitDir, 'index') };
  const inSource = gitIn(context, root, place);
  const detach = async () => {
    const [parent] = commit ? [] : await resolveNames(inSource, ['HEAD']);
    const head = commit ?? (await commitSnapshot(gitIn(context, root), tree, parent));
    await fs.writeFile(path.join(gitDir, 'HEAD.new'), `${head}\n`);
    await fs.rename(path.join(gitDir, 'HEAD.new'), path.join(gitDir, 'HEAD'));
  };
  // Builds take their version from `git describe`.
  const listingTags = git(inSource, 'for-each-ref', '--format=%(objectname) %(refname)', 'refs/tags');
  const listingLinks = gitlinksOf(inSource, tree);
  const steps = [
    git(inSource, ...PRIVATE_INDEX, 'read-tree', '--reset', '-u', tree),
    detach(),
    listingTags,
    listingLinks,
  ];
  // All must have ended before a failure has the folder removed.
  await Promise.allSettled(steps);
  await Promise.all(steps);
  await fs.writeFile(path.join(gitDir, 'packed-refs'), await listingTags);
  for (const file of await copyLargeFiles(inSource, tree, source.root, root)) {
    context.emit({ type: 'warning', text: `${file} is left out: it is too large for a snapshot, and is not at hand.` });
  }
  await warnOfPointers({ ...context, ...inSource }, root);
  for (const link of await listingLinks) await fillSubmodule(context, source, root, link);
}
