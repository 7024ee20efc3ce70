import fs from 'node:fs/promises';
import path from 'node:path';
import writeFileAtomic from 'write-file-atomic';

export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/** Resolves to undefined where the file operation fails only because the file is missing. */
export async function unlessMissing<Value>(operation: Promise<Value>): Promise<Value | undefined> {
  try {
    return await operation;
  } catch (error) {
    if (errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

export async function exists(file: string): Promise<boolean> {
  return (await unlessMissing(fs.stat(file))) !== undefined;
}

/** Whether a path is a folder or lies below it, by their names alone. */
export const isInside = (folder: string, file: string): boolean => `${file}${path.sep}`.startsWith(folder + path.sep);

/** A file's text, without its byte order mark; undefined if there is no such file. */
export async function readText(file: string): Promise<string | undefined> {
  const bytes = await unlessMissing(fs.readFile(file));
  return bytes && new TextDecoder().decode(bytes);
}

/** Readers see the old content or the new, never a part. */
export async function writeWhole(file: string, content: string | Buffer, mode?: number): Promise<void> {
  await fs.mkdir(path.dirname(file), { recursive: true });
  await writeFileAtomic(file, content, { fsync: false, mode });
}
