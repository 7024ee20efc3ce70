import fs from 'node:fs/promises';
import path from 'node:path';
import { unlessMissing } from './files.ts';
import { type GitContext, git, type Repository } from './git.ts';
import { records } from './git-objects.ts';
import { makeScratch } from './scratch.ts';

const SETTINGS = ['splitIndex', 'safecrlf', 'ignoreStat', 'sparseCheckout']
  .map((name) => `core.${name}=false`)
  .concat('core.hooksPath=/dev/null')
  .flatMap((setting) => ['-c', setting]);
const FILES_A_CALL = 500;

/** A copy of the user's index, with which git sees every edit. */
export interface IndexCopy extends AsyncDisposable {
  /** A private folder that lasts as long. */
  folder: string;
  /** Runs git on the copy, at the repository's root. */
  git(...args: string[]): Promise<string>;
}

/** Git does not look at a file that is marked assume-unchanged or skip-worktree. */
async function unmark(index: IndexCopy, root: string): Promise<void> {
  const [assumed, skipped] = [[], []] as [string[], string[]];
  for (const record of records(await index.git('ls-files', '-v', '-z'))) {
    const [tag, file] = [record.charAt(0), record.slice(2)];
    if (tag === 'h' || tag === 's') assumed.push(file);
    // What a sparse checkout leaves out is not deleted.
    if (/s/i.test(tag) && (await unlessMissing(fs.lstat(path.join(root, file))))) skipped.push(file);
  }
  for (const [flag, files] of Object.entries({ '--no-assume-unchanged': assumed, '--no-skip-worktree': skipped })) {
    for (let start = 0; start < files.length; start += FILES_A_CALL)
      await index.git('update-index', flag, '--', ...files.slice(start, start + FILES_A_CALL));
  }
}

export async function copyIndex(context: GitContext, { root, indexFile }: Repository): Promise<IndexCopy> {
  const scratch = await makeScratch();
  const file = path.join(scratch.folder, 'index');
  const apart = { ...context, cwd: root, env: { ...context.env, GIT_INDEX_FILE: file } };
  const index = { ...scratch, git: (...args: string[]) => git(apart, ...SETTINGS, ...args) };
  try {
    // Git compares the index's own time with each file's to notice edits made in the same instant.
    await unlessMissing(fs.cp(indexFile, file, { preserveTimestamps: true }));
    await unmark(index, root);
    return index;
  } catch (error) {
    await scratch[Symbol.asyncDispose]();
    throw error;
  }
}
