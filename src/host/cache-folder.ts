import { randomBytes } from 'node:crypto';
import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import type { Environment } from '../core/context.ts';
import { DefectError } from '../core/defect.ts';
import { isAlive } from './processes.ts';
import { removeFolder, type Scratch } from './scratch.ts';

/** Every name is this long, so that one path can replace another even within a binary file. */
const NAME_LENGTH = 18;

function cacheHome(env: Environment): string {
  if (env.XDG_CACHE_HOME && path.isAbsolute(env.XDG_CACHE_HOME)) return env.XDG_CACHE_HOME;
  const home = env.HOME || os.homedir();
  return process.platform === 'darwin' ? path.join(home, 'Library', 'Caches') : path.join(home, '.cache');
}

/** A folder in the user's cache, made if need be and given as a real path. Only the user can enter it. */
export async function cacheFolder(env: Environment, name: string): Promise<string> {
  const folder = path.join(cacheHome(env), 'looksee', name);
  try {
    await fs.mkdir(folder, { recursive: true, mode: 0o700 });
    await fs.access(folder, fs.constants.W_OK);
    return await fs.realpath(folder);
  } catch (error) {
    const message = `The cache folder cannot be used: ${(error as Error).message}`;
    throw new DefectError('start_failed', message, 'Set XDG_CACHE_HOME to a folder that you can write to.');
  }
}

/** Holds what lasts only as long as the process that made it. */
export const workFolders = (env: Environment): Promise<string> => cacheFolder(env, 'work');

/** A temporary folder on the cache's disk, so that a rename moves things between the two. */
export async function makeWorkFolder(env: Environment): Promise<Scratch> {
  const name = `${process.pid}-${randomBytes(NAME_LENGTH).toString('hex')}`.slice(0, NAME_LENGTH);
  const folder = path.join(await workFolders(env), name);
  await fs.mkdir(folder);
  // What cannot be removed now is swept once this process has gone, and must not cost a run its verdict.
  return { folder, [Symbol.asyncDispose]: () => removeFolder(folder).catch(() => {}) };
}

/** Removes the work folders of processes that died. */
export async function sweepWorkFolders(env: Environment): Promise<void> {
  const parent = await workFolders(env);
  const orphans = (await fs.readdir(parent)).filter(
    (name) => /^\d+-/.test(name) && !isAlive(Number.parseInt(name, 10)),
  );
  await Promise.allSettled(orphans.map((name) => removeFolder(path.join(parent, name))));
}
