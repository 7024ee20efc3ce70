import { setTimeout as sleep } from 'node:timers/promises';
import lockfile from 'proper-lockfile';
import { swallow } from '../../host/debug-log.ts';
import { errorCode } from '../../host/files.ts';

const POLL_MS = 100;
/** An install can keep a small machine so busy that the holder is late to renew its lock. */
const TIMES = { stale: 30_000, update: 2000 };

export async function waitForLock(place: string, signal: AbortSignal): Promise<AsyncDisposable> {
  for (;;) {
    try {
      const release = await lockfile.lock(place, { ...TIMES, realpath: false, onCompromised() {} });
      return { [Symbol.asyncDispose]: () => release().catch(swallow) };
    } catch (error) {
      if (errorCode(error) !== 'ELOCKED') throw error;
      await sleep(POLL_MS, undefined, { signal });
    }
  }
}
