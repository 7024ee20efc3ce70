import fs from 'node:fs/promises';
import path from 'node:path';
import PQueue from 'p-queue';
import { openRepository, type SourceRepository } from '../app/repository.ts';
import { DefectError } from '../core/defect.ts';
import { fileSafe } from '../core/text.ts';
import { appFolder, cacheFolder } from '../host/cache-folder.ts';
import { swallow } from '../host/debug-log.ts';
import { exists } from '../host/files.ts';
import { type GitContext, git } from '../host/git.ts';
import { commitSnapshot, gitComplaint, gitIn, PRIVATE_INDEX, records } from '../host/git-objects.ts';
import { snapshotTree } from '../host/git-snapshot.ts';
import { hashJson } from '../host/hash.ts';
import { removeFolder } from '../host/scratch.ts';
import type { AgentFolders } from './agent/tool-policy.ts';
import { lendDependencies } from './dependencies.ts';

/** Written last, so that a worktree whose making was cut short is not taken for work. */
const READY = 'looksee-ready';

/** Git reads every worktree's files when it adds or removes one, and fails on one that is half made. */
const turns = new PQueue({ concurrency: 1 });

/** A detached git worktree in the user's cache. Its place follows from its name, so a restart finds it as it was left. */
export class Worktree {
  readonly root: string;
  /** The project within it. */
  readonly folder: string;
  readonly #user: GitContext;
  readonly #own: GitContext;

  private constructor(context: GitContext, repository: SourceRepository, root: string) {
    this.root = root;
    this.folder = path.join(root, repository.projectPath);
    this.#user = gitIn(context, repository.root);
    this.#own = gitIn(context, root, { GIT_CEILING_DIRECTORIES: path.dirname(root) });
  }

  /** Where an agent that works in it may go. */
  get place(): AgentFolders {
    return { root: this.root, cwd: this.folder, offLimits: this.#user.cwd };
  }

  /** Nothing is made until it is opened. */
  static async named(context: GitContext, repository: SourceRepository, name: string): Promise<Worktree> {
    const folder = `${fileSafe(name)}-${hashJson(repository.root, repository.projectPath, name).slice(0, 8)}`;
    // One that is in the cache already may hold a lane's work.
    const cached = path.join(await cacheFolder(context.env, 'worktrees'), folder);
    const root = (await exists(cached)) ? cached : path.join(await appFolder(context.env, 'worktrees'), folder);
    return new Worktree(context, repository, root);
  }

  /** Finds it as it was left, or else makes it with the files of `commit`. */
  async open(commit: string): Promise<void> {
    const left = (await exists(this.root)) && (await openRepository(this.#own).catch(swallow));
    this.#own.signal.throwIfAborted();
    if (left && (await exists(path.join(left.gitDir, READY)))) {
      return fs.rm(`${left.indexFile}.lock`, { force: true });
    }
    await this.remove();
    const add = () => git(this.#user, ...PRIVATE_INDEX, 'worktree', 'add', '--detach', this.root, commit);
    await turns.add(add).catch((error) => {
      this.#own.signal.throwIfAborted();
      const message = `No worktree could be made: ${gitComplaint(error)}`;
      throw new DefectError('git_failed', message, 'See that the disk has room, and that `git worktree add` works.');
    });
    await fs.mkdir(this.folder, { recursive: true });
    await lendDependencies(this.#user, this.root);
    await fs.writeFile(path.join((await openRepository(this.#own)).gitDir, READY), '');
  }

  /** Gives it the files of `commit`, and drops every edit. */
  async reset(commit: string): Promise<void> {
    await this.open(commit);
    await this.#git('checkout', '--force', '--detach', commit);
    await this.#git('clean', '-ffd');
  }

  /** Its files as a commit on `parent`, whatever was committed in it meanwhile. */
  async capture(parent: string): Promise<string> {
    const tree = await snapshotTree(this.#own, await openRepository(this.#own), { whole: true });
    return commitSnapshot(this.#own, tree, parent);
  }

  /** Gives it the files of `onto` with the change that `commit` makes. Resolves to the files that conflict. */
  async replay(commit: string, onto: string): Promise<string[]> {
    await this.reset(onto);
    const failure = await this.#git('-c', 'rerere.enabled=false', 'cherry-pick', '--no-commit', commit).then(
      () => undefined,
      (error) => error,
    );
    const conflicts = records(await this.#git('diff', '--name-only', '-z', '--diff-filter=U'));
    if (failure && conflicts.length === 0) throw failure;
    // The markers stay in the files, as plain edits.
    await this.#git('reset', '--quiet');
    return conflicts;
  }

  async remove(): Promise<void> {
    // It is also called on the way out of an interrupted run.
    const user = { ...this.#user, signal: new AbortController().signal };
    await removeFolder(this.root);
    await turns.add(() => git(user, 'worktree', 'remove', '--force', '--force', this.root)).catch(swallow);
  }

  #git(...args: string[]): Promise<string> {
    return git(this.#own, ...PRIVATE_INDEX, ...args);
  }
}
