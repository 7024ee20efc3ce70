import { DefectError } from '../core/defect.ts';
import { readText } from '../host/files.ts';

export function unknownFormat(name: string, formatVersion: unknown): DefectError {
  const message = `${name} is stored in format ${formatVersion}, which this Looksee does not know.`;
  return new DefectError('unsupported', message, 'Open it with the newer Looksee that wrote it.');
}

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
  throw unknownFormat(file, stored?.formatVersion);
}

/** For a record that can be done without: undefined if it is missing or damaged. */
export function readIfSound(file: string): Promise<unknown> {
  return readText(file)
    .then((text) => JSON.parse(text ?? ''))
    .catch(() => undefined);
}
