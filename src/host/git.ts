import { execFile } from 'node:child_process';
import path from 'node:path';
import { promisify } from 'node:util';
import type { Context } from '../core/context.ts';

export type GitContext = Pick<Context, 'cwd' | 'env' | 'signal'>;

/** Runs git and returns its output. It takes no optional lock, so it never rewrites the user's index. */
export async function git({ cwd, env, signal }: GitContext, ...args: string[]): Promise<string> {
  const options = { cwd, env: { ...env, GIT_OPTIONAL_LOCKS: '0' }, signal, maxBuffer: 256 * 1024 * 1024 };
  return (await promisify(execFile)('git', args, options)).stdout;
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
