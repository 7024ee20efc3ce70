import { DefectError } from '../core/defect.ts';
import type { FixSettings } from '../core/fix-options.ts';
import { type GitContext, git } from '../host/git.ts';
import { commitSnapshot, gitComplaint, PRIVATE_INDEX, records, resolveNames } from '../host/git-objects.ts';

type Author = NonNullable<FixSettings['git']>['commitAuthor'];

const COMMITS_SEARCHED = 500;
const NOBODY = { name: 'Looksee', email: 'looksee@localhost' };

export async function gitAnswer(context: GitContext, ...args: string[]): Promise<string> {
  return (await git(context, ...args)).trim();
}

export async function headCommit(context: GitContext): Promise<string> {
  const [head] = await resolveNames(context, ['HEAD^{commit}']);
  if (head) return head;
  throw new DefectError(
    'git_failed',
    'This repository has no commit to make a branch from.',
    'Commit your work first.',
  );
}

/** A commit with this tree: the user's own if there is one, else a snapshot on what HEAD was at the time. */
export async function commitWithTree(context: GitContext, tree: string, at = new Date()): Promise<string> {
  const head = await headCommit(context);
  if (!(await resolveNames(context, [`${tree}^{tree}`]))[0]) {
    throw new DefectError('git_failed', 'Git no longer has the files that failed.', 'Run the check again.');
  }
  for (const tips of [head, '--branches']) {
    const log = await gitAnswer(context, 'rev-list', `-${COMMITS_SEARCHED}`, '--format=%T %H', tips);
    const found = log.split('\n').find((line) => line.startsWith(tree));
    if (found) return found.slice(tree.length + 1);
  }
  const parent = await gitAnswer(context, 'rev-list', '-1', '--first-parent', `--before=${at.toISOString()}`, head);
  return commitSnapshot(context, tree, parent || head);
}

export function isAncestor(context: GitContext, commit: string, of: string): Promise<boolean> {
  return git(context, 'merge-base', '--is-ancestor', commit, of).then(
    () => true,
    () => false,
  );
}

export async function filesBetween(context: GitContext, from: string, to: string): Promise<string[]> {
  return records(await git(context, 'diff-tree', '-r', '-z', '--name-only', '--no-renames', '--no-relative', from, to));
}

export function diffBetween(context: GitContext, from: string, to: string): Promise<string> {
  return git(context, 'diff-tree', '-p', '--no-color', '--no-ext-diff', '--no-relative', from, to);
}

/** A file's text in a commit, by its path from the repository's root; undefined if it has none. */
export async function textAt(context: GitContext, commit: string, file: string): Promise<string | undefined> {
  const text = await git(context, 'cat-file', 'blob', `${commit}:${file}`).catch(() => context.signal.throwIfAborted());
  return text?.replace(/^\uFEFF/, '');
}

async function identityOf(context: GitContext, author: Author): Promise<Record<string, string>> {
  const [, name, email] = typeof author === 'string' ? (/^(.+)<(.+)>$/s.exec(author) ?? []) : [];
  const given = name && email ? { name, email } : (author as typeof NOBODY | undefined);
  const isKnown = await git(context, '-c', 'user.useConfigOnly=true', 'var', 'GIT_COMMITTER_IDENT').catch(() => '');
  const committer = isKnown ? undefined : (given ?? NOBODY);
  const env: Record<string, string> = {};
  for (const [role, who] of Object.entries({ AUTHOR: given ?? committer, COMMITTER: committer })) {
    if (who) Object.assign(env, { [`GIT_${role}_NAME`]: who.name, [`GIT_${role}_EMAIL`]: who.email });
  }
  return env;
}

/** Unlike `git commit`, `commit-tree` does not read the user's wish to sign. */
export async function signingFlags(context: GitContext): Promise<string[]> {
  return (await gitAnswer(context, 'config', '--type=bool', '--default=false', 'commit.gpgSign')) === 'true'
    ? ['-S']
    : [];
}

/** A commit with the files of `from`. No hook runs, since one could change the files that were checked. */
export async function makeCommit(
  context: GitContext,
  { from, parent, message, author }: { from: string; parent?: string; message: string; author?: Author },
): Promise<string> {
  const signed = { ...context, env: { ...context.env, ...(await identityOf(context, author)) } };
  const flags = [...(await signingFlags(context)), ...(parent ? ['-p', parent] : [])];
  return gitAnswer(signed, 'commit-tree', ...flags, '-m', message, `${from}^{tree}`);
}

export async function branchTip(context: GitContext, branch: string): Promise<string | undefined> {
  return (await resolveNames(context, [`refs/heads/${branch}`]))[0];
}

export async function requireBranchName(context: GitContext, branch: string): Promise<void> {
  const isValid = await git(context, 'check-ref-format', '--branch', branch).catch(() => '');
  if (isValid.trim() === branch) return;
  throw new DefectError('invalid_arguments', `"${branch}" is no name for a branch.`, 'Choose another name or prefix.');
}

/** Makes a branch or, with `from`, moves it from there. It never moves one that somebody has moved or checked out. */
export async function setBranch(context: GitContext, branch: string, commit: string, from = ''): Promise<void> {
  if ((await branchTip(context, branch)) === commit) return;
  const ref = `refs/heads/${branch}`;
  if ((await git(context, 'worktree', 'list', '--porcelain')).split('\n').includes(`branch ${ref}`)) {
    const message = `The branch ${branch} is checked out, so it was not moved.`;
    throw new DefectError('git_failed', message, 'Switch to another branch, and run this again.');
  }
  await git(context, ...PRIVATE_INDEX, 'update-ref', '-m', 'looksee', ref, commit, from).catch((error) => {
    const message = `The branch ${branch} could not be written: ${gitComplaint(error)}`;
    throw new DefectError('git_failed', message, 'Rename the branch that is in its way, and run this again.');
  });
}
