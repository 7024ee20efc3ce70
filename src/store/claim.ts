import fs from 'node:fs/promises';
import path from 'node:path';
import { DefectError } from '../core/defect.ts';
import { readText, writeWhole } from '../host/files.ts';
import { startTimeOf } from '../host/process-family.ts';
import { isAlive } from '../host/processes.ts';
import { lockFile } from './lock.ts';

const markOf = (pid: number): string => `${pid} ${startTimeOf(pid)}`;

/** Makes a record's folder this process's alone. Unlike a lock that goes stale, it is free as soon as its owner dies. */
export async function claimFolder(folder: string, what: string): Promise<AsyncDisposable> {
  const file = path.join(folder, 'owner');
  await fs.mkdir(folder, { recursive: true });
  await using _lock = await lockFile(file, 300, 50, { realpath: false });
  const mark = await readText(file);
  const pid = Number.parseInt(mark ?? '', 10);
  if (pid && isAlive(pid) && markOf(pid) === mark) {
    throw new DefectError('fix_failed', `Process ${pid} is already at work on ${what}.`, 'Wait for it, or end it.');
  }
  await writeWhole(file, markOf(process.pid));
  return { [Symbol.asyncDispose]: () => fs.rm(file, { force: true }) };
}
