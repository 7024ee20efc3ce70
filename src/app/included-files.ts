import { createHash } from 'node:crypto';
import fs from 'node:fs/promises';
import path from 'node:path';
import type { Context } from '../core/context.ts';
import { exists, unlessMissing } from '../host/files.ts';
import { type GitContext, git } from '../host/git.ts';
import { gitIn, records } from '../host/git-objects.ts';
import { hashFile } from '../host/uncommitted.ts';
import { openRepository, type SourceRepository } from './repository.ts';

const LIST_NAME = '.worktreeinclude';
/** Each side installs its own dependencies, and stored runs are no part of the app. */
const NEVER_COPIED = /(?:^|\/)(?:node_modules|\.venv|\.looksee\/runs|\.verfix\/runs)(?:\/|$)/;

/** The files at a path, through links: a link in a checkout would let the app write to the user's data. */
async function filesAt(root: string, name: string, above: string[] = []): Promise<string[]> {
  const real = await unlessMissing(fs.realpath(path.join(root, name)));
  if (!real || above.includes(real) || NEVER_COPIED.test(name)) return [];
  const stats = await fs.stat(real);
  if (!stats.isDirectory()) return stats.isFile() ? [name] : [];
  const children = (await fs.readdir(real)).map((child) => filesAt(root, path.join(name, child), [...above, real]));
  return (await Promise.all(children)).flat();
}

/** The ignored files that a `.worktreeinclude` names, from the repository's root. */
export async function listIncludedFiles(context: GitContext, { root, projectPath }: SourceRepository) {
  const lists = await Promise.all(['', projectPath].map((folder) => exists(path.join(root, folder, LIST_NAME))));
  if (!lists.includes(true)) return [];
  const matching = async (...rules: string[]) =>
    records(await git(gitIn(context, root), 'ls-files', '-z', '--others', '--ignored', ...rules));
  const [named, ignored] = await Promise.all([
    matching(`--exclude-per-directory=${LIST_NAME}`),
    matching('--exclude-standard', '--directory'),
  ]);
  const isIgnored = (file: string) =>
    ignored.some((entry) => (entry.endsWith('/') ? file.startsWith(entry) : file === entry));
  const wanted = named.filter((file) => !NEVER_COPIED.test(file) && isIgnored(file));
  return (await Promise.all(wanted.map((name) => filesAt(root, name)))).flat().sort();
}

/** Whether a new file can go there without replacing one of the revision's, or passing through one of its links. */
async function isVacant(root: string, file: string): Promise<boolean> {
  if (await unlessMissing(fs.lstat(path.join(root, file)))) return false;
  for (let folder = path.dirname(file); folder !== '.'; folder = path.dirname(folder)) {
    if ((await unlessMissing(fs.lstat(path.join(root, folder))))?.isDirectory() === false) return false;
  }
  return true;
}

/** Resolves to the files that were copied. */
export async function copyIncludedFiles(files: string[], from: string, to: string): Promise<string[]> {
  const copied: string[] = [];
  for (const file of files) {
    if (!(await isVacant(to, file))) continue;
    await fs.mkdir(path.dirname(path.join(to, file)), { recursive: true });
    await fs.copyFile(path.join(from, file), path.join(to, file), fs.constants.COPYFILE_FICLONE);
    copied.push(file);
  }
  return copied;
}

/** A hash of what a checkout would be given, names and contents; empty when that is nothing. */
export async function includedFilesDigest(context: Context): Promise<string> {
  const repository = await openRepository(context);
  const files = await listIncludedFiles(context, repository);
  if (files.length === 0) return '';
  const hash = createHash('sha256');
  for (const file of files)
    hash.update(`${file}\0${await hashFile(await fs.realpath(path.join(repository.root, file)))}`);
  return hash.digest('hex');
}
