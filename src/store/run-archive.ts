import fs from 'node:fs/promises';
import path from 'node:path';
import { unzipSync, zipSync } from 'fflate';
import { DefectError } from '../core/defect.ts';
import { LIMITS } from '../core/limits.ts';
import { isInFlight, type Run } from '../core/run.ts';
import { filesOfRun } from './artifacts.ts';
import { parseRun, type RunStore } from './runs.ts';

const RECORD = 'run.json';

const staysInside = (file: unknown): boolean =>
  typeof file === 'string' && file.split(/[/\\]/).every((part) => part !== '' && part !== '..' && !part.includes('\0'));

function tooLarge(id: string): DefectError {
  const message = `The files of ${id} are over the limit of ${LIMITS.transferBytes.value} bytes.`;
  return new DefectError('limit_exceeded', message, 'Check fewer flows in one request, or leave --video out.');
}

/** An ended run and its artifacts as one ZIP file, to travel between machines. */
export async function packRun(run: Run, store: RunStore): Promise<Uint8Array<ArrayBuffer>> {
  const entries: Record<string, Uint8Array> = { [RECORD]: Buffer.from(JSON.stringify(run)) };
  let bytes = 0;
  for (const file of filesOfRun(run)) {
    entries[file] = await fs.readFile(path.join(store.folder(run.id), file));
    bytes += entries[file].length;
    if (bytes > LIMITS.transferBytes.value) throw tooLarge(run.id);
  }
  // Screens and traces are packed already.
  return zipSync(entries, { level: 0 }) as Uint8Array<ArrayBuffer>;
}

/** Writes the artifacts into the run's folder, and gives its record, not yet stored. It comes from another machine. */
export async function unpackRun(id: string, archive: Uint8Array, store: RunStore): Promise<Run> {
  let bytes = 0;
  const entries = unzipSync(archive, {
    filter({ originalSize }) {
      bytes += originalSize;
      if (bytes > 2 * LIMITS.transferBytes.value) throw tooLarge(id);
      return true;
    },
  });
  const run = parseRun(id, new TextDecoder().decode(entries[RECORD]));
  const files = filesOfRun(run);
  const isSound = (file: string) => staysInside(file) && file !== RECORD && Object.hasOwn(entries, file);
  if (run.id !== id || isInFlight(run) || !files.every(isSound)) {
    throw new DefectError('server_failed', `What came back for ${id} is not that run, whole.`, 'Run it again.');
  }
  await fs.mkdir(store.folder(id), { recursive: true });
  for (const file of files) {
    const target = path.join(store.folder(id), file);
    await fs.mkdir(path.dirname(target), { recursive: true });
    await fs.writeFile(target, entries[file] as Uint8Array);
  }
  return run;
}
