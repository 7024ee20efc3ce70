import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { isAlive } from './processes.ts';
import { runProgram } from './programs.ts';

export const SCRATCH_PREFIX = 'looksee-scratch-';

export interface ScratchFolder extends AsyncDisposable {
  folder: string;
}

export function removeFolder(folder: string): Promise<void> {
  return fs.rm(folder, { recursive: true, force: true, maxRetries: 3 });
}

/** `fs.cp` does not keep owners, and PostgreSQL's files may have another. */
export const copyFolder = (from: string, to: string) => runProgram('cp', ['-Rp', from, to]);

export async function makeParents(pieces: string[], root: string): Promise<void> {
  for (const piece of pieces) await fs.mkdir(path.dirname(path.join(root, piece)), { recursive: true });
}

/** Moves files and folders, given by their paths below `from`, to the same paths below `to`. */
export async function movePieces(pieces: string[], from: string, to: string): Promise<void> {
  await makeParents(pieces, to);
  for (const piece of pieces) await fs.rename(path.join(from, piece), path.join(to, piece));
}

/** A private temporary folder. Its name holds our process id, so that `sweepScratch` can tell when it is orphaned. */
export async function makeScratch(parent = os.tmpdir()): Promise<ScratchFolder> {
  const folder = await fs.mkdtemp(path.join(parent, `${SCRATCH_PREFIX}${process.pid}-`));
  return { folder, [Symbol.asyncDispose]: () => removeFolder(folder) };
}

/** Removes what killed processes left behind, which may hold unredacted traces. */
export async function sweepScratch(parent = os.tmpdir()): Promise<void> {
  const orphans = (await fs.readdir(parent)).filter(
    (name) => name.startsWith(SCRATCH_PREFIX) && !isAlive(Number.parseInt(name.slice(SCRATCH_PREFIX.length), 10)),
  );
  // Another user's folder is not ours to remove, and that is no error.
  await Promise.allSettled(orphans.map((name) => removeFolder(path.join(parent, name))));
}
