import { randomBytes } from 'node:crypto';
import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import type { Environment } from '../core/context.ts';
import { DefectError, sandboxHint } from '../core/defect.ts';
import { swallow } from './debug-log.ts';
import { errorCode } from './files.ts';
import { hashContent } from './hash.ts';
import { isAlive } from './processes.ts';
import { removeFolder, type ScratchFolder } from './scratch.ts';

/** Every name is this long, so that one path can replace another even within a binary file. */
const NAME_LENGTH = 18;
/** Unlike `/tmp`, it is on a disk, and outlasts a restart. */
const LASTING_TEMP = '/var/tmp';

function cacheHome(env: Environment): string {
  if (env.XDG_CACHE_HOME && path.isAbsolute(env.XDG_CACHE_HOME)) return env.XDG_CACHE_HOME;
  const home = env.HOME || os.homedir();
  return process.platform === 'darwin' ? path.join(home, 'Library', 'Caches') : path.join(home, '.cache');
}

async function usableFolder(folder: string): Promise<string> {
  try {
    await fs.mkdir(folder, { recursive: true, mode: 0o700 });
    await fs.access(folder, fs.constants.W_OK);
    return await fs.realpath(folder);
  } catch (error) {
    const message = `The cache folder cannot be used: ${(error as Error).message}`;
    const hint = [sandboxHint(message), 'Set XDG_CACHE_HOME to a folder that you can write to.'].filter(Boolean);
    throw new DefectError('start_failed', message, hint.join(' Otherwise: '));
  }
}

/** A folder in the user's cache, made if need be and given as a real path. Only the user can enter it. */
export const cacheFolder = (env: Environment, name: string): Promise<string> =>
  usableFolder(path.join(cacheHome(env), 'looksee', name));

/** A folder of this user's alone in a place where anybody may make one, or undefined if somebody else was first. */
async function privateFolder(folder: string): Promise<string | undefined> {
  await fs.mkdir(folder, { mode: 0o700 }).catch(swallow);
  const stats = await fs.lstat(folder).catch(swallow);
  return stats?.isDirectory() && stats.uid === process.getuid?.() && (stats.mode & 0o077) === 0 ? folder : undefined;
}

/**
 * Like `cacheFolder`, for a place from which apps run. Express and others serve no file whose path has a folder that
 * starts with a dot, as `~/.cache` does.
 */
export async function appFolder(env: Environment, name: string): Promise<string> {
  const home = await usableFolder(path.join(cacheHome(env), 'looksee'));
  const mark = hashContent(home).slice(0, 8);
  const plain = home.includes(`${path.sep}.`) && (await privateFolder(`${LASTING_TEMP}/looksee-${mark}`));
  return usableFolder(path.join(plain || home, name));
}

/** Holds what lasts only as long as the process that made it. */
export const workFolders = (env: Environment): Promise<string> => appFolder(env, 'work');

/** What is lent by renaming lies on the disk of the work folders; in the cache, if that is on it too. */
export async function lendingFolder(env: Environment, name: string): Promise<string> {
  const cached = await cacheFolder(env, name);
  const [own, work] = await Promise.all([fs.stat(cached), workFolders(env).then(fs.stat)]);
  return own.dev === work.dev ? cached : appFolder(env, name);
}

/**
 * A temporary folder on the cache's disk, so that a rename moves things between the two. For one `purpose`, a process
 * gets the same path each time, unless that is still in use.
 */
export async function makeWorkFolder(env: Environment, purpose?: string): Promise<ScratchFolder> {
  const name = `${process.pid}-${hashContent(purpose ?? randomBytes(NAME_LENGTH))}`.slice(0, NAME_LENGTH);
  const folder = path.join(await workFolders(env), name);
  try {
    await fs.mkdir(folder);
  } catch (error) {
    if (errorCode(error) === 'EEXIST') return makeWorkFolder(env);
    throw error;
  }
  // What cannot be removed now is swept once this process has gone, and must not cost a run its verdict.
  return { folder, [Symbol.asyncDispose]: () => removeFolder(folder).catch(swallow) };
}

/** Removes the work folders of processes that died. */
export async function sweepWorkFolders(env: Environment): Promise<void> {
  const parent = await workFolders(env);
  const orphans = (await fs.readdir(parent)).filter(
    (name) => /^\d+-/.test(name) && !isAlive(Number.parseInt(name, 10)),
  );
  await Promise.allSettled(orphans.map((name) => removeFolder(path.join(parent, name))));
}
