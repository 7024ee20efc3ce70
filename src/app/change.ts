import path from 'node:path';
import type { Change, Revision } from '../core/change.ts';
import type { Context } from '../core/context.ts';
import { DefectError } from '../core/defect.ts';
import { clip, oneLine } from '../core/text.ts';
import { type GitContext, git } from '../host/git.ts';
import { gitIn, records, resolveNames } from '../host/git-objects.ts';
import { type Branches, type DefaultBranch, readBranches } from './default-branch.ts';
import { openRepository, type SourceRepository } from './repository.ts';
import { snapshotWorkingTree } from './snapshot.ts';

type Commit = Required<Revision>;

interface CommitHistory {
  context: Context;
  repository: SourceRepository;
}

const CI_HINT = 'In GitHub Actions, give the checkout `fetch-depth: 0`.';

function labelled(name: string, commit: string, tree: string): Commit {
  return { tree, commit, label: commit.startsWith(name) ? commit.slice(0, 7) : `${name} (${commit.slice(0, 7)})` };
}

async function findCommit(context: GitContext, ref: string, name = ref): Promise<Commit | undefined> {
  const [commit, tree] = await resolveNames(context, [`${ref}^{commit}`, `${ref}^{commit}^{tree}`]);
  return commit && tree ? labelled(name, commit, tree) : undefined;
}

async function namedCommit({ context, repository }: CommitHistory, flag: string, ref: string): Promise<Commit> {
  // Git stops with an error, instead of answering "missing", for such names as `@{upstream}`.
  const found = await findCommit(context, ref).catch(() => context.signal.throwIfAborted());
  if (found) return found;
  const hint = repository.isShallow
    ? `This clone is shallow: run \`git fetch --unshallow\`, and fetch the branch if it is another. ${CI_HINT}`
    : 'Name a branch, a tag or a commit; `git fetch` brings those of the remote.';
  throw new DefectError('git_failed', `${flag} "${clip(oneLine(ref), 80)}" names no commit in this repository.`, hint);
}

function tooShallow(lacks: string, branch = 'main'): DefectError {
  const fetch = `git fetch --unshallow origin +refs/heads/${branch}:refs/remotes/origin/${branch}`;
  const hint = `Run \`${fetch}\`, or name a base with --base. ${CI_HINT}`;
  return new DefectError('git_failed', `This shallow clone lacks ${lacks}.`, hint);
}

/** Undefined for the first commit. */
async function parentOf({ context, repository }: CommitHistory, { commit }: Commit, name: string) {
  const parent = await findCommit(context, `${commit}~1`, `${name}~1`);
  if (parent || !repository.isShallow) return parent;
  const [header = ''] = (await git(context, 'cat-file', 'commit', commit)).split('\n\n');
  if (!/^parent /m.test(header)) return undefined;
  const hint = `Run \`git fetch --deepen=1\`, or name a base with --base. ${CI_HINT}`;
  throw new DefectError('git_failed', `This shallow clone lacks the commit before ${name}.`, hint);
}

/** Where the work left the default branch. A merge in progress has already brought its files, so it counts. */
async function mergeBase(
  { context, repository }: CommitHistory,
  starts: string[],
  branch: DefaultBranch,
): Promise<Commit> {
  const ask = async (...args: string[]) => {
    const output = await git(context, 'merge-base', ...args).catch(() => context.signal.throwIfAborted());
    return output ? output.split('\n', 1) : [];
  };
  const bases = (await Promise.all(starts.map((start) => ask(start, ...branch.tips)))).flat();
  const [newest] = bases.length > 1 ? await ask('--independent', ...bases) : bases;
  const found = newest && (await findCommit(context, newest, `merge-base with ${branch.name}`));
  if (found) return found;
  if (repository.isShallow) throw tooShallow(`the commit where this work left ${branch.name}`, branch.name);
  throw new DefectError('git_failed', `This work shares no history with ${branch.name}.`, 'Name a base with --base.');
}

interface CurrentWork {
  head: Revision;
  /** The commit that was asked for, or the one under the working tree. */
  tip: Commit;
  name: string;
  /** The branch that the work is on; absent for a detached HEAD or a named commit. */
  branch?: string;
  merging?: string;
}

async function usualBase(history: CommitHistory, work: CurrentWork, branches: Branches): Promise<Commit | undefined> {
  const { head, tip, name, branch, merging } = work;
  const lastStep = () => (head.tree === tip.tree ? parentOf(history, tip, name) : tip);
  if (!branches.default) {
    if (history.repository.isShallow) throw tooShallow('the default branch');
    const text = 'No default branch was found, so only the latest change is compared. --base names another base.';
    history.context.emit({ type: 'warning', text });
    return lastStep();
  }
  if (branch === branches.default.name) return lastStep();
  const base = await mergeBase(history, merging ? [tip.commit, merging] : [tip.commit], branches.default);
  return branch === undefined && base.commit === tip.commit ? lastStep() : base;
}

/** Decides what is compared with what. `context.cwd` is the project's folder. */
export async function resolveChange(outer: Context, options: { base?: string; commit?: string }): Promise<Change> {
  const context = { ...outer, ...gitIn(outer, outer.cwd) };
  const repository = await openRepository(context);
  const history = { context, repository };
  const [head, givenBase, branches, [commit, tree, merging]] = await Promise.all([
    options.commit === undefined
      ? snapshotWorkingTree(context, repository).then(
          (snapshot): Revision => ({ tree: snapshot, label: 'working tree' }),
        )
      : namedCommit(history, '--commit', options.commit),
    options.base === undefined ? undefined : namedCommit(history, '--base', options.base),
    options.base === undefined ? readBranches(context) : ({} as Branches),
    resolveNames(context, ['HEAD', 'HEAD^{tree}', 'MERGE_HEAD']),
  ]);

  let work: CurrentWork | undefined;
  if (head.commit) work = { head, tip: { ...head, commit: head.commit }, name: options.commit ?? head.commit };
  else if (commit && tree) {
    work = { head, tip: labelled('HEAD', commit, tree), name: 'HEAD', branch: branches.current, merging };
  }
  const base = givenBase ?? (work && (await usualBase(history, work, branches)));
  const identical = base?.tree === head.tree;
  return { head, ...(base && !identical && { base }), identical, projectPath: repository.projectPath };
}

/** The text of one of the project's files in a revision; undefined if it has no such file. */
export async function readFileAt(
  outer: Context,
  change: Pick<Change, 'projectPath'>,
  revision: Revision,
  pathFromProject: string,
): Promise<string | undefined> {
  const context = gitIn(outer, outer.cwd);
  const file = path.posix.join(change.projectPath, pathFromProject.replaceAll(path.sep, '/'));
  if (file.startsWith('../')) return undefined;
  try {
    return (await git(context, 'cat-file', 'blob', `${revision.tree}:${file}`)).replace(/^\uFEFF/, '');
  } catch (error) {
    // Only a file that is not there reads as missing: one that cannot be read must not.
    const entry = await git(context, '--literal-pathspecs', 'ls-tree', '--full-tree', revision.tree, '--', file);
    if (/^\d+ blob /.test(entry)) throw error;
    return undefined;
  }
}

/** The files that differ between the sides, from the project's folder: those outside it start with `../`. */
export async function changedFiles(context: Context, { base, head, projectPath }: Change): Promise<string[]> {
  if (!base) return [];
  const root = path.resolve(context.cwd, ...projectPath.split('/').map((part) => (part ? '..' : '.')));
  const format = ['-r', '-z', '--name-only', '--no-renames', '--ignore-submodules=none'];
  const files = records(await git(gitIn(context, root), 'diff-tree', ...format, base.tree, head.tree));
  return files.map((file) => path.posix.relative(`/${projectPath}`, `/${file}`));
}
