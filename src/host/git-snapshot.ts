import fs from 'node:fs/promises';
import path from 'node:path';
import { LIMITS } from '../core/limits.ts';
import { unlessMissing } from './files.ts';
import { type GitContext, git, type Repository } from './git.ts';
import { copyIndex, type IndexCopy } from './git-index.ts';
import { records } from './git-objects.ts';

const LINK_MODE = '120000';
/** A large file is in a snapshot as a link to nowhere, whose target tells its versions apart. */
const STAND_IN = 'looksee-large-file-';

async function addStandIns(index: IndexCopy, root: string): Promise<void> {
  const uncommitted = records(await index.git('ls-files', '-z', '--others', '--modified', '--exclude-standard'));
  for (const file of new Set(uncommitted)) {
    const stats = await unlessMissing(fs.lstat(path.join(root, file)));
    if (!stats?.isFile() || stats.size <= LIMITS.snapshotFileBytes.value) continue;
    const target = path.join(index.folder, 'target');
    await fs.writeFile(target, `${STAND_IN}${stats.size}-${stats.mtimeMs}-${stats.ctimeMs}`);
    const blob = (await index.git('hash-object', '-w', '--no-filters', target)).trim();
    await index.git('update-index', '--add', '--replace', '--cacheinfo', `${LINK_MODE},${blob},${file}`);
    await index.git('update-index', '--assume-unchanged', '--', file);
  }
}

/** Stores the working files, new ones included, as a git tree. Only a `whole` one holds the large files too. */
export async function snapshotTree(context: GitContext, repository: Repository, { whole = false } = {}) {
  await using index = await copyIndex(context, repository);
  if (!whole) await addStandIns(index, repository.root);
  await index.git('add', '--all');
  return (await index.git('write-tree')).trim();
}

/** Copies into a checkout the large files that its snapshot stands in for. Resolves to those that have gone. */
export async function copyLargeFiles(context: GitContext, tree: string, from: string, to: string): Promise<string[]> {
  const entries = records(await git(context, 'ls-tree', '-r', '-z', '--full-tree', tree));
  const gone: string[] = [];
  for (const entry of entries.filter((one) => one.startsWith(LINK_MODE))) {
    const file = entry.slice(entry.indexOf('\t') + 1);
    const [source, target] = [path.join(from, file), path.join(to, file)];
    // With `core.symlinks` off, git writes a link as a file.
    const leadsTo = await fs.readlink(target).catch(() => fs.readFile(target, 'utf8'));
    if (!leadsTo.startsWith(STAND_IN)) continue;
    await fs.rm(target);
    const isCopied = await unlessMissing(fs.copyFile(source, target, fs.constants.COPYFILE_FICLONE).then(() => true));
    if (!isCopied) gone.push(file);
  }
  return gone;
}
