import lockfile, { type LockOptions } from 'proper-lockfile';

/** Keeps other processes out until it is disposed of. It tries `tries` more times, `everyMs` apart. */
export async function lockFile(file: string, tries: number, everyMs: number, options?: LockOptions) {
  const retries = { retries: tries, factor: 1, minTimeout: everyMs };
  return { [Symbol.asyncDispose]: await lockfile.lock(file, { retries, ...options }) };
}
