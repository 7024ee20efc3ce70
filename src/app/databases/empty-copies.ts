// Making a database server's files takes seconds, and gives the same files each time.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs/promises';
import path from 'node:path';
import type { Environment } from '../../core/context.ts';
import { cacheFolder } from '../../host/cache-folder.ts';
import { swallow } from '../../host/debug-log.ts';
import { copyFolder, removeFolder } from '../../host/scratch.ts';

/** A copy serves for a day, since PostgreSQL's certificate runs out, and those of other projects should not pile up. */
const DAY_MS = 24 * 60 * 60_000;

/** Fills the empty `folder` with what `make` puts there, from the copy kept under `key` if there is one. */
export async function fillFromCopy(env: Environment, key: string, folder: string, make: () => Promise<void>) {
  const [root, today] = [await cacheFolder(env, 'databases'), Math.floor(Date.now() / DAY_MS)];
  const [name, names] = [`${today}-${key}`, await fs.readdir(root)];
  if (names.includes(name)) {
    if (await copyFolder(`${path.join(root, name)}/.`, folder).then(() => true, swallow)) return;
    for (const part of await fs.readdir(folder)) await removeFolder(path.join(folder, part));
  }
  await make();
  const draft = path.join(root, `${today}-${randomUUID()}`);
  // Another side may have been first, and a cache that cannot be written costs only time.
  await copyFolder(folder, draft)
    .then(() => fs.rename(draft, path.join(root, name)))
    .catch(swallow);
  // Yesterday's may be in use at midnight.
  const stale = names.filter((one) => Number.parseInt(one, 10) < today - 1).map((one) => path.join(root, one));
  await Promise.allSettled([draft, ...stale].map(removeFolder));
}
