import { createHash } from 'node:crypto';
import path from 'node:path';
import PQueue from 'p-queue';
import type { Change } from '../../core/change.ts';
import type { EditedFile } from '../../core/coverage.ts';
import { LIMITS } from '../../core/limits.ts';
import { type GitContext, git } from '../../host/git.ts';
import { gitIn, records } from '../../host/git-objects.ts';

export interface Edits {
  files: EditedFile[];
  /** Whether some file of the head has exactly this text. */
  isInTree(text: string): boolean;
}

const RAW_ENTRY = /:\d+ (\d+) (\w+) (\w+) (?:R\d+\0[^\0]+|[AMT])\0([^\0]+)\0/g;
const [LINK, SUBMODULE] = ['120000', '160000'];

/** Both versions of each file that the change adds or edits and that `counts`. A moved file is compared with its old self. */
export async function readEdits(outer: GitContext, change: Change, counts: (file: string) => boolean): Promise<Edits> {
  const { base, head, projectPath } = change;
  if (!base) return { files: [], isInTree: () => false };
  const context = gitIn(outer, outer.cwd);
  const [raw, listing] = await Promise.all([
    git(context, 'diff-tree', '-r', '-z', '-M', '--no-relative', '--ignore-submodules=none', base.tree, head.tree),
    git(context, 'ls-tree', '-r', '-z', '-l', '--full-tree', head.tree),
  ]);
  const blobs = new Map<string, { size: number; copies: number }>();
  for (const [, , id = '', size] of records(listing).map((record) => record.split(/\s+/, 4))) {
    blobs.set(id, { size: Number(size), copies: (blobs.get(id)?.copies ?? 0) + 1 });
  }
  const textOf = (id: string) => (/^0+$/.test(id) ? '' : git(context, 'cat-file', 'blob', id));
  const reads = [...raw.matchAll(RAW_ENTRY)].flatMap(([, mode, old = '', id = '', name = '']) => {
    const file = path.posix.relative(`/${projectPath}`, `/${name}`);
    if (old === id || mode === LINK || !counts(file)) return [];
    const { size = 0, copies = 1 } = blobs.get(id) ?? {};
    const known = { file, before: '', after: '', hasTwin: copies > 1 };
    return async (): Promise<EditedFile> => {
      if (mode === SUBMODULE) return { ...known, unread: 'It is a submodule.' };
      if (size > LIMITS.coveredFileBytes.value) return { ...known, unread: 'It is too large.' };
      // What was a submodule has no text.
      return { ...known, before: await Promise.resolve(textOf(old)).catch(() => ''), after: await textOf(id) };
    };
  });
  const idOf = (text: string) =>
    createHash(head.tree.length > 40 ? 'sha256' : 'sha1')
      .update(`blob ${Buffer.byteLength(text)}\0${text}`)
      .digest('hex');
  return { files: await new PQueue({ concurrency: 8 }).addAll(reads), isInTree: (text) => blobs.has(idOf(text)) };
}
