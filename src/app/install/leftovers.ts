import path from 'node:path';
import { exists, readText } from '../../host/files.ts';
import { type GitContext, git } from '../../host/git.ts';
import { gitIn, records } from '../../host/git-objects.ts';
import { LOCKFILE } from './inputs.ts';
import { changedSince, type InstallInventory } from './inventory.ts';

const DEPENDENCIES = /(?:^|\/)(?:node_modules(?:\/|$)|\.yarn(?:\/|$)|\.pnp\.[\w.]+$|[^/]+\.egg-info$)/;
const HARMLESS = /(?:^|\/)__pycache__$/;

export interface InstallLeftovers {
  untracked: string[];
  modified: string[];
}

/** What a checkout has that its revision has not. A folder that is all new counts as one. */
export async function listLeftovers(context: GitContext, root: string): Promise<InstallLeftovers> {
  const list = async (...kinds: string[]) =>
    records(await git(gitIn(context, root), 'ls-files', '-z', ...kinds)).map((name) => name.replace(/\/$/, ''));
  const [untracked, modified] = await Promise.all([list('--others', '--directory'), list('--modified')]);
  return { untracked, modified };
}

/**
 * Sorts what an install wrote into dependencies, which follow from the lockfile, and the rest, which may not. Those
 * of an earlier install count only if they were written to after `startedAt`.
 */
export async function sortLeftovers(
  root: string,
  before: InstallLeftovers,
  after: InstallLeftovers,
  startedAt: number,
) {
  const pieces: string[] = [];
  const others = after.modified.filter((name) => !before.modified.includes(name) && !LOCKFILE.test(name));
  for (const name of after.untracked) {
    const isNew = !before.untracked.includes(name);
    const isDependency = DEPENDENCIES.test(name) || (await exists(path.join(root, name, 'pyvenv.cfg')));
    if (isNew && (isDependency || LOCKFILE.test(name))) pieces.push(name);
    else if (isNew ? !HARMLESS.test(name) : isDependency && (await changedSince(root, name, startedAt)))
      others.push(name);
  }
  return { pieces, others };
}

/** Whether pip copied the project's own code among the dependencies, as `pip install .` does. */
export async function holdsOwnCode({ root, items }: InstallInventory): Promise<boolean> {
  for (const [name] of items) {
    if (!name.endsWith('.dist-info/direct_url.json')) continue;
    const origin = (await readText(path.join(root, name))) ?? '';
    if (origin.includes('"file:') && !/"editable":\s*true/.test(origin)) return true;
  }
  return false;
}
