import { execFile } from 'node:child_process';
import fs from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import type { Context } from '../core/context.ts';
import { unlessMissing } from './files.ts';
import { makeScratch } from './scratch.ts';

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

/** Stores the working files, new ones included, as a git tree, through a copy of the index. */
export async function snapshotTree(context: GitContext, repository: Repository): Promise<string> {
  await using scratch = await makeScratch();
  const index = path.join(scratch.folder, 'index');
  // Git compares the index's own time with each file's to notice edits made in the same instant.
  await unlessMissing(fs.cp(repository.indexFile, index, { preserveTimestamps: true }));
  const apart = { ...context, cwd: repository.root, env: { ...context.env, GIT_INDEX_FILE: index } };
  await git(apart, '-c', 'core.splitIndex=false', '-c', 'core.safecrlf=false', 'add', '--all');
  return (await git(apart, '-c', 'core.splitIndex=false', 'write-tree')).trim();
}
