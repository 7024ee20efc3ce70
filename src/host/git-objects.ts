import type { Environment } from '../core/context.ts';
import { oneLine } from '../core/text.ts';
import { type GitContext, git } from './git.ts';
import { runProgram } from './programs.ts';

/** What git sets for a hook, and which would point a command in any other folder at the hook's repository. */
const REPOSITORY_VARIABLE =
  /^GIT_(?:DIR|WORK_TREE|IMPLICIT_WORK_TREE|COMMON_DIR|INDEX_FILE|PREFIX|NAMESPACE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|QUARANTINE_PATH|GRAFT_FILE|SHALLOW_FILE|CONFIG_PARAMETERS|REFLOG_ACTION|EDITOR|(?:AUTHOR|COMMITTER)_\w+)$/;

/** Options for a command that writes an index of ours: it runs no hook, and leaves nothing in the repository. */
export const PRIVATE_INDEX = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'core.splitIndex=false',
  'core.sparseCheckout=false',
  'index.sparse=false',
  'submodule.recurse=false',
].flatMap((setting) => ['-c', setting]);

export function withoutRepositoryVariables(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !REPOSITORY_VARIABLE.test(name)));
}

/** A context in which git finds its repository from `cwd` alone. */
export function gitIn({ env, signal }: GitContext, cwd: string, more: Environment = {}): GitContext {
  return { cwd, signal, env: { ...withoutRepositoryVariables(env), GIT_TERMINAL_PROMPT: '0', ...more } };
}

/** Splits the output of a command that was given `-z`. */
export function records(output: string): string[] {
  return output.split('\0').filter(Boolean);
}

/** What a failed git command said. */
export function gitComplaint(error: unknown): string {
  const { stderr, message } = error as { stderr?: string; message: string };
  return oneLine(stderr || message).replace(/^(?:fatal|error): /, '');
}

/** The object that each name stands for, if any. The names go through stdin, so none can be taken for an option. */
export async function resolveNames({ cwd, env, signal }: GitContext, names: string[]): Promise<(string | undefined)[]> {
  const input = names.map((name) => `${/[\0\r\n]/.test(name) ? '' : name}\n`).join('');
  const { stdout } = await runProgram('git', ['cat-file', '--batch-check=%(objectname)'], { cwd, env, signal, input });
  const lines = stdout.split('\n');
  return names.map((_, index) => /^[0-9a-f]{40,}$/.exec(lines[index] ?? '')?.[0]);
}

/** A submodule, with the commit that it is at. */
export type Gitlink = { folder: string; commit: string };

export async function gitlinksOf(context: GitContext, tree: string): Promise<Gitlink[]> {
  return records(await git(context, 'ls-tree', '-r', '-d', '-z', '--full-tree', tree)).flatMap((record) => {
    const [, commit, folder] = /^160000 commit (\w+)\t(.*)$/s.exec(record) ?? [];
    return commit && folder ? [{ folder, commit }] : [];
  });
}

/** Wraps a snapshot in a commit that no ref points at. The same tree and parent give the same commit. */
export async function commitSnapshot(context: GitContext, tree: string, parent: string | undefined): Promise<string> {
  const date = parent ? (await git(context, 'rev-list', '--timestamp', '-1', parent)).split(' ')[0] : '0';
  const identity = ['AUTHOR', 'COMMITTER'].flatMap((role) => [
    [`GIT_${role}_NAME`, 'Looksee'],
    [`GIT_${role}_EMAIL`, 'looksee@localhost'],
    [`GIT_${role}_DATE`, `@${date} +0000`],
  ]);
  const signed = { ...context, env: { ...context.env, ...Object.fromEntries(identity) } };
  const parents = parent ? ['-p', parent] : [];
  return (await git(signed, 'commit-tree', '--no-gpg-sign', ...parents, '-m', 'Working tree', tree)).trim();
}
