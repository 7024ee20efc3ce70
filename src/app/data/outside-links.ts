import fs from 'node:fs/promises';
import path from 'node:path';
import { isInside } from '../../host/files.ts';

const SKIPPED = /^(?:\.git|node_modules|\.?venv)$/;
const MOST = { bytes: 200_000_000, files: 20_000 };

export interface OutsideLinks {
  /** Whether any link led outside, so that the checkout is more than its revision. */
  hadAny: boolean;
  /** Those that lead to more than could be copied, as a person would name them. */
  kept: string[];
}

async function linksIn(root: string, folder = ''): Promise<string[]> {
  const entries = await fs.readdir(path.join(root, folder), { withFileTypes: true });
  const found = entries.map((entry) => {
    const name = path.join(folder, entry.name);
    if (SKIPPED.test(entry.name)) return [];
    return entry.isDirectory() ? linksIn(root, name) : entry.isSymbolicLink() ? [name] : [];
  });
  return (await Promise.all(found)).flat();
}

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
 * Replaces each link that leads out of a checkout with a copy, so that the app cannot write to the original. `home` is
 * the user's repository, from which a relative link is meant.
 */
export async function copyOutsideLinks(root: string, home: string): Promise<OutsideLinks> {
  const links: OutsideLinks = { hadAny: false, kept: [] };
  for (const name of await linksIn(root)) {
    const link = path.join(root, name);
    const written = await fs.readlink(link);
    if (isInside(root, path.resolve(path.dirname(link), written)) || written.startsWith('/dev/')) continue;
    const target = path.resolve(home, path.dirname(name), written);
    links.hadAny = true;
    // Through a link to a missing file, the app would make that file.
    await fs.rm(link);
    if (!(await fs.stat(target).then(Boolean, () => false))) continue;
    if (await isSmall(target).catch(() => false)) {
      await fs.cp(target, link, { recursive: true, dereference: true, mode: fs.constants.COPYFILE_FICLONE });
    } else {
      await fs.symlink(target, link);
      links.kept.push(`${name} (a link to ${target})`);
    }
  }
  return links;
}
