import { createHash } from 'node:crypto';

/** A short hash of plain data. */
export function hashJson(...parts: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 16);
}
