import { createHash } from 'node:crypto';

/** A short hash of plain data. */
export function hashJson(...parts: unknown[]): string {
  return hashContent(JSON.stringify(parts)).slice(0, 16);
}

/** A hash of plain data, in whatever order its keys were written. */
export function hashSortedJson(data: unknown): string {
  const sorted = (_: string, value: unknown) =>
    value && typeof value === 'object' && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([one], [other]) => (one < other ? -1 : 1)))
      : value;
  return hashContent(JSON.stringify(data, sorted)).slice(0, 32);
}

export const hashContent = (content: string | Uint8Array): string => createHash('sha256').update(content).digest('hex');
