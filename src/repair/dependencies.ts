import fs from 'node:fs/promises';
import path from 'node:path';
import { exists, unlessMissing } from '../host/files.ts';
import { type GitContext, git } from '../host/git.ts';
import { records } from '../host/git-objects.ts';

/** What tools write there, which must not land in the user's own folder. */
const CACHE = /^\.(?!bin$|pnpm$|store$|bun$|prisma$)/;

async function mirror(from: string, to: string): Promise<void> {
  await fs.mkdir(to, { recursive: true });
  const entries = (await fs.readdir(from, { withFileTypes: true })).filter(({ name }) => !CACHE.test(name));
  await Promise.all(
    entries.map(async (entry) => {
      const [source, target] = [path.join(from, entry.name), path.join(to, entry.name)];
      if (entry.isFile()) return fs.copyFile(source, target);
      if (entry.isDirectory() && /^(?:@|\.bin$)/.test(entry.name)) return mirror(source, target);
      return fs.symlink(entry.isSymbolicLink() ? await linkFor(source, to) : source, target);
    }),
  );
}

/** A relative link is kept as it is, so that a workspace's own packages are the copy's and not the user's. */
async function linkFor(source: string, folder: string): Promise<string> {
  const link = await fs.readlink(source);
  const isInside = link.includes('.pnpm') || source.includes(`${path.sep}.bin${path.sep}`);
  return isInside || (await exists(path.resolve(folder, link))) ? link : source;
}

/** Lends the packages that are installed in the user's checkout to a copy of it, as a link each. */
export async function lendDependencies(user: GitContext, copyRoot: string): Promise<void> {
  const manifests = records(await git(user, 'ls-files', '-z', '--', ':(glob)**/package.json'));
  for (const folder of new Set(['.', ...manifests.map((file) => path.dirname(file))])) {
    const [from, to] = [user.cwd, copyRoot].map((root) => path.join(root, folder, 'node_modules')) as [string, string];
    const isWanted = (await exists(from)) && (await exists(path.dirname(to))) && !(await unlessMissing(fs.lstat(to)));
    if (!isWanted) continue;
    await mirror(from, to);
    await fs.writeFile(path.join(to, '.gitignore'), '*\n');
  }
}
