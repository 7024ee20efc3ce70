import { createHash } from 'node:crypto';
import path from 'node:path';
import PQueue from 'p-queue';
import type { Change } from '../../core/change.ts';
import type { EditedFile } from '../../core/coverage.ts';
import { LIMITS } from '../../core/limits.ts';
import { type GitContext, git } from '../../host/git.ts';
import { gitIn, records } from '../../host/git-objects.ts';
import { runProgram } from '../../host/programs.ts';

export interface EditedFiles {
  files: EditedFile[];
  /** Whether some file of the head has exactly this text. */
  isInTree(text: string): boolean;
  /** The files that the change adds or edits and that do not count. */
  others: string[];
  /** The texts of the head's files that are `wanted`, by their paths from the project's folder. A large one is empty. */
  readTree(wanted: (file: string) => boolean): Promise<Map<string, string>>;
}

const RAW_ENTRY = /:\d+ (\d+) (\w+) (\w+) (?:R\d+\0[^\0]+|[AMT])\0([^\0]+)\0/g;
const [LINK, SUBMODULE] = ['120000', '160000'];

/** Reads many blobs with one process. One that is no text is left out. */
async function readBlobs({ cwd, env, signal }: GitContext, blobs: { id: string; size: number }[]) {
  const input = blobs.map(({ id }) => `${id}\n`).join('');
  const options = { cwd, env, signal, input, encoding: 'latin1' } as const;
  const stdout = Buffer.from(
    (await runProgram('git', ['cat-file', '--batch=%(objectname)'], options)).stdout,
    'latin1',
  );
  const texts = new Map<string, string>();
  let at = 0;
  for (const { id, size } of blobs) {
    const bytes = stdout.subarray(at + id.length + 1, at + id.length + 1 + size);
    at += id.length + size + 2;
    if (!bytes.includes(0)) texts.set(id, bytes.toString());
  }
  return texts;
}

/** Both versions of each file that the change adds or edits and that `counts`. A moved file is compared with its old self. */
export async function readEdits(
  outer: GitContext,
  change: Change,
  counts: (file: string) => boolean,
): Promise<EditedFiles> {
  const { base, head, projectPath } = change;
  if (!base) return { files: [], isInTree: () => false, others: [], readTree: async () => new Map() };
  const context = gitIn(outer, outer.cwd);
  const [raw, listing] = await Promise.all([
    git(context, 'diff-tree', '-r', '-z', '-M', '--no-relative', '--ignore-submodules=none', base.tree, head.tree),
    git(context, 'ls-tree', '-r', '-z', '-l', '--full-tree', head.tree),
  ]);
  const blobs = new Map<string, { size: number; copies: number }>();
  const fromProject = (name: string) => path.posix.relative(`/${projectPath}`, `/${name}`);
  const entries = records(listing).map((record) => {
    const [, , id = '', size] = record.split(/\s+/, 4);
    return { id, size: Number(size), name: record.slice(record.indexOf('\t') + 1) };
  });
  for (const { id, size } of entries) blobs.set(id, { size, copies: (blobs.get(id)?.copies ?? 0) + 1 });
  const readTree = async (wanted: (file: string) => boolean) => {
    const files = entries.map((one) => ({ ...one, file: fromProject(one.name) })).filter(({ file }) => wanted(file));
    // It is asked during the run, which outlasts a caller who has only queued it.
    const texts = await readBlobs(
      { ...context, signal: new AbortController().signal },
      files.filter(({ size }) => size <= LIMITS.coveredFileBytes.value),
    );
    return new Map(files.map(({ file, id }) => [file, texts.get(id) ?? '']));
  };
  const others: string[] = [];
  const textOf = (id: string) => (/^0+$/.test(id) ? '' : git(context, 'cat-file', 'blob', id));
  const reads = [...raw.matchAll(RAW_ENTRY)].flatMap(([, mode, old = '', id = '', name = '']) => {
    const file = fromProject(name);
    if (!counts(file)) others.push(file);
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
  const files = await new PQueue({ concurrency: 8 }).addAll(reads);
  return { files, isInTree: (text) => blobs.has(idOf(text)), others, readTree };
}
