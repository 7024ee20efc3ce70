import path from 'node:path';
import type { Context } from '../core/context.ts';
import { runProgram } from './programs.ts';

export type GitContext = Pick<Context, 'cwd' | 'env' | 'signal'>;

/** Runs git and returns its output. It takes no optional lock, so it never rewrites the user's index. */
export async function git({ cwd, env, signal }: GitContext, ...args: string[]): Promise<string> {
  return (await runProgram('git', args, { cwd, env: { ...env, GIT_OPTIONAL_LOCKS: '0' }, signal })).stdout;
}

export interface Repository {
  root: string;
  indexFile: string;
}

/** The repository around `cwd`; undefined outside one, or without git. */
export async function findRepository(context: GitContext): Promise<Repository | undefined> {
  const output = await git(context, 'rev-parse', '--show-toplevel', '--git-path', 'index').catch(() => '');
  const [root, index] = output.split('\n');
  return root && index ? { root, indexFile: path.resolve(context.cwd, index) } : undefined;
}
