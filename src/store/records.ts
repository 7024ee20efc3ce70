import { DefectError } from '../core/defect.ts';
import { readText } from '../host/files.ts';

/** A stored record of a known format; undefined if there is no such file. */
export async function readVersioned<Stored extends { formatVersion: number }>(
  file: string,
  formatVersion: Stored['formatVersion'],
): Promise<Stored | undefined> {
  const text = await readText(file);
  if (text === undefined) return undefined;
  let stored: Stored | null;
  try {
    stored = JSON.parse(text);
  } catch {
    throw new DefectError('artifact_not_found', `${file} is damaged.`, 'Delete it to start afresh.');
  }
  if (stored?.formatVersion === formatVersion) return stored;
  const message = `${file} is stored in format ${stored?.formatVersion}, which this Looksee does not know.`;
  throw new DefectError('unsupported', message, 'Open it with the newer Looksee that wrote it.');
}
