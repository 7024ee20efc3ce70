import fs from 'node:fs/promises';
import path from 'node:path';
import { firstPresent } from '../../app/derive/folder.ts';
import { swallow } from '../../host/debug-log.ts';
import { type GitContext, git } from '../../host/git.ts';
import { makeScratch } from '../../host/scratch.ts';
import { gitAnswer, signingFlags } from '../../repair/commits.ts';

const UNDER_WAY = ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD', 'rebase-merge', 'rebase-apply'];

/** Gives a file's new text from its old, or from nothing. */
export type TextEdit = (text: string | undefined) => string;

const answerIfAny = (context: GitContext, ...args: string[]) => gitAnswer(context, ...args).catch(() => '');

/** A file's text in a commit, or with `''` in the index; undefined if it is not there. */
export function storedText(context: GitContext, revision: string, file: string): Promise<string | undefined> {
  return git(context, 'cat-file', 'blob', `${revision}:./${file}`).catch(swallow);
}

/** Why a commit of this file, named from `cwd`, would be wrong now; undefined if it would not. */
export async function commitObstacle(context: GitContext, file: string): Promise<string | undefined> {
  if (!(await answerIfAny(context, 'rev-parse', '--verify', 'HEAD'))) return 'the repository has no commit yet';
  const gitFolder = await gitAnswer(context, 'rev-parse', '--absolute-git-dir');
  if (await firstPresent(gitFolder, UNDER_WAY)) return 'a merge or a rebase is under way';
  if (await answerIfAny(context, 'check-ignore', '--', file)) return 'git ignores it';
  return (await fs.lstat(path.join(context.cwd, file))).isSymbolicLink() ? 'it is a link' : undefined;
}

/**
 * Commits an edit and nothing else: it is made to HEAD's text and, apart, to the staged text, so the user's own
 * changes to the file stay as staged or unstaged as they were. No hook runs, since one could add other files.
 * Resolves to the commit, or to undefined if HEAD has the edit already.
 */
export async function commitEdit(context: GitContext, file: string, edit: TextEdit, message: string) {
  const parent = await gitAnswer(context, 'rev-parse', 'HEAD');
  const [committed, staged] = await Promise.all([storedText(context, parent, file), storedText(context, '', file)]);
  if (edit(committed) === committed) return undefined;

  await using scratch = await makeScratch();
  const fromRoot = path.posix.join((await git(context, 'rev-parse', '--show-prefix')).replace(/\n$/, ''), file);
  const stage = async (index: GitContext, text: string) => {
    const copy = path.join(scratch.folder, 'content');
    await fs.writeFile(copy, text);
    const blob = await gitAnswer(context, 'hash-object', '-w', '--no-filters', copy);
    const mode = (await git(index, 'ls-files', '--stage', '--', `:(literal)${file}`)).split(' ')[0] || '100644';
    await git(index, 'update-index', '--add', '--cacheinfo', mode, blob, fromRoot);
  };

  const apart = { ...context, env: { ...context.env, GIT_INDEX_FILE: path.join(scratch.folder, 'index') } };
  await git(apart, 'read-tree', parent);
  await stage(apart, edit(committed));
  const tree = await gitAnswer(apart, 'write-tree');
  const signing = await signingFlags(context);
  const commit = await gitAnswer(context, 'commit-tree', ...signing, '-p', parent, '-m', message, tree);
  // The index goes first: if another git holds it, the branch has not moved.
  await stage(context, edit(staged ?? committed));
  await git(context, 'update-ref', '-m', `commit: ${message}`, 'HEAD', commit, parent);
  return commit;
}
