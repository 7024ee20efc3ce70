import fs from 'node:fs/promises';
import path from 'node:path';
import { unlessMissing } from '../../host/files.ts';
import { type GitContext, git } from '../../host/git.ts';
import { gitIn, records } from '../../host/git-objects.ts';

const DEPENDENCIES = /(?:^|\/)(?:node_modules|\.?venv)(?:\/|$)/;
const MOST = { bytes: 200_000_000, files: 20_000 };

/** Whether there is little enough at a path to copy it for each side. It stops counting as soon as there is not. */
async function isSmall(file: string, total = { bytes: 0, files: 0 }): Promise<boolean> {
  const stats = await fs.stat(file);
  total.bytes += stats.size;
  if (++total.files > MOST.files || total.bytes > MOST.bytes) return false;
  if (!stats.isDirectory()) return stats.isFile();
  for (const name of await fs.readdir(file)) if (!(await isSmall(path.join(file, name), total))) return false;
  return true;
}

/**
 * Replaces each link that leads out of a checkout with a copy, so that the app cannot write to the original. Resolves to
 * those that had to stay.
 */
export async function copyOutsideLinks(context: GitContext, root: string): Promise<string[]> {
  const entries = records(await git(gitIn(context, root), 'ls-files', '-z', '--stage'));
  const links = entries.flatMap((entry) => (entry.startsWith('120000') ? entry.slice(entry.indexOf('\t') + 1) : []));
  const kept: string[] = [];
  for (const name of links.filter((link) => !DEPENDENCIES.test(link))) {
    const link = path.join(root, name);
    const written = await unlessMissing(fs.readlink(link));
    const target = written && path.resolve(path.dirname(link), written);
    if (!target || `${target}${path.sep}`.startsWith(root + path.sep) || target.startsWith('/dev/')) continue;
    const isThere = await fs.stat(target).then(Boolean, () => false);
    if (isThere && !(await isSmall(target).catch(() => false))) {
      kept.push(`${name} (a link to ${target})`);
      continue;
    }
    // Through a link to a missing file, the app would make that file.
    await fs.rm(link);
    if (isThere) await fs.cp(target, link, { recursive: true, dereference: true, mode: fs.constants.COPYFILE_FICLONE });
  }
  return kept;
}
