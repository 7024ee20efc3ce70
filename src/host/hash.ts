import { createHash } from 'node:crypto';

/** A short hash of plain data. */
export function hashJson(...parts: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 16);
}

/** A hash of plain data, in whatever order its keys were written. */
export function hashSortedJson(data: unknown): string {
  const sorted = (_: string, value: unknown) =>
    value && typeof value === 'object' && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([one], [other]) => (one < other ? -1 : 1)))
      : value;
  return createHash('sha256').update(JSON.stringify(data, sorted)).digest('hex').slice(0, 32);
}

export const hashContent = (content: string | Uint8Array): string => createHash('sha256').update(content).digest('hex');
