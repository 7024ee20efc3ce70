import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { errorCode, unlessMissing } from './files.ts';
import type { GitContext, Repository } from './git.ts';
import { copyIndex } from './git-index.ts';

export interface UncommittedFile {
  /** An absolute path. */
  file: string;
  /** The committed blob, where both the index and the file changed, so that the two changes may cancel out. */
  committedBlob?: string;
}

const HEAD_LINE = '# branch.oid ';
/** How many fields come before the path in each kind of record. */
const FIELDS: Record<string, number> = { '1': 8, u: 10, '?': 1 };

/** The current commit (empty before the first) and what differs from it. A rename is a deletion and an addition. */
export async function listUncommitted(
  context: GitContext,
  repository: Repository,
): Promise<{ head: string; files: UncommittedFile[] }> {
  const { root } = repository;
  await using index = await copyIndex(context, repository);
  const format = ['--porcelain=v2', '-z', '--branch', '--no-ahead-behind', '--no-renames', '--untracked-files=all'];
  const records = (await index.git('status', ...format)).split('\0');
  const head = records.find((record) => record.startsWith(HEAD_LINE))?.slice(HEAD_LINE.length) ?? '';
  const files = records.flatMap((record) => {
    const fields = record.split(' ');
    const [kind = '', states = ''] = fields;
    if (!FIELDS[kind]) return [];
    const file = path.resolve(root, fields.slice(FIELDS[kind]).join(' '));
    return [{ file, committedBlob: kind === '1' && !states.includes('.') ? fields[6] : undefined }];
  });
  return { head: head === '(initial)' ? '' : head, files };
}

async function hashContent(file: string, algorithm: string, prefix = ''): Promise<string> {
  const hash = createHash(algorithm).update(prefix);
  for await (const chunk of createReadStream(file)) hash.update(chunk);
  return hash.digest('hex');
}

/** The SHA-1 of a file's content or of a link's target, or a word for what has neither. */
export async function hashFile(file: string): Promise<string> {
  try {
    const stats = await fs.lstat(file);
    if (stats.isFile()) return await hashContent(file, 'sha1');
    if (!stats.isSymbolicLink()) return 'folder';
    const target = await fs.readlink(file);
    return createHash('sha1').update(target).digest('hex');
  } catch (error) {
    return errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR' ? 'deleted' : 'unreadable';
  }
}

/** Whether a file that git lists is as it was committed all the same: its edit was staged and then undone. */
export async function isAsCommitted({ file, committedBlob }: UncommittedFile): Promise<boolean> {
  if (!committedBlob) return false;
  const stats = await unlessMissing(fs.lstat(file));
  if (!stats) return /^0+$/.test(committedBlob);
  const algorithm = committedBlob.length === 40 ? 'sha1' : 'sha256';
  return stats.isFile() && (await hashContent(file, algorithm, `blob ${stats.size}\0`)) === committedBlob;
}
