import fs from 'node:fs/promises';
import path from 'node:path';
import type { Context } from '../../core/context.ts';
import type { Runbook } from '../../core/runbook.ts';
import { lendingFolder, makeWorkFolder } from '../../host/cache-folder.ts';
import { logDecision, swallow } from '../../host/debug-log.ts';
import { exists } from '../../host/files.ts';
import { hashSortedJson } from '../../host/hash.ts';
import { movePieces } from '../../host/scratch.ts';
import { outsideInputsDigest } from '../outside-inputs.ts';
import { cacheInputs } from './cache-inputs.ts';

/** Compiled code, and the keys that it was compiled with. What a build has fetched lies beside them, and is data. */
const NEXT_CACHES = ['turbopack', 'webpack', '.tsbuildinfo', '.rscinfo', '.previewinfo'];
const MOST_KEPT = 4;
/** Variables are compiled in, and may be secret. */
const LONGEST_KEPT_MS = 24 * 60 * 60_000;
const MANIFEST = 'manifest.json';

interface Manifest {
  pieces: string[];
  /** The checkout's path, for a cache that is of use only there. */
  root?: string;
}

async function evict({ env }: Context, parent: string): Promise<void> {
  const kept = (await fs.readdir(parent)).map(async (name) => ({
    name,
    ageMs: Date.now() - (await fs.stat(path.join(parent, name))).mtimeMs,
  }));
  const newestFirst = (await Promise.all(kept)).sort((one, other) => one.ageMs - other.ageMs);
  for (const { name } of newestFirst.filter(({ ageMs }, at) => at >= MOST_KEPT || ageMs > LONGEST_KEPT_MS)) {
    // Renamed first, so that nobody is lent half an entry.
    await using work = await makeWorkFolder(env);
    await fs.rename(path.join(parent, name), path.join(work.folder, name));
  }
}

/** What a build tool keeps for its next build, handed from one checkout to the next by renaming. */
export class BuildCache {
  private constructor(
    private readonly context: Context,
    private readonly root: string,
    /** Where a tool may leave a cache, from the checkout's root. */
    private readonly places: string[],
    /** The entry that both sides use, and that of this side alone. */
    private readonly entries: { shared: string; own: string },
  ) {}

  static async open(context: Context, root: string, runbook: Runbook, side: string): Promise<BuildCache | undefined> {
    const parent = await lendingFolder(context.env, 'builds');
    await evict(context, parent).catch(swallow);
    const { apps, unwatched } = (await cacheInputs(context, root)) ?? {};
    if (!apps) return undefined;
    const key = hashSortedJson([unwatched, runbook, await outsideInputsDigest(context), process.version]);
    const places = apps.flatMap((app) => NEXT_CACHES.map((name) => path.join(app, '.next/cache', name)));
    const shared = path.join(parent, key);
    return new BuildCache(context, root, places, { shared, own: `${shared}-${side}` });
  }

  async #lend(entry: string): Promise<boolean> {
    if (!(await exists(entry))) return false;
    await using work = await makeWorkFolder(this.context.env);
    const taken = path.join(work.folder, 'entry');
    await fs.rename(entry, taken);
    const { pieces, root = this.root }: Manifest = JSON.parse(await fs.readFile(path.join(taken, MANIFEST), 'utf8'));
    const isOccupied = await Promise.all(pieces.map((piece) => exists(path.join(this.root, piece, '../..'))));
    if (root !== this.root || isOccupied.includes(true)) return false;
    await movePieces(pieces, taken, this.root);
    logDecision('building with the cache of an earlier build');
    return true;
  }

  /** Puts the cache of an earlier build into the checkout, and resolves to whether there was one. */
  async lend(): Promise<boolean> {
    const { own, shared } = this.entries;
    return Boolean((await this.#lend(own).catch(swallow)) || (await this.#lend(shared).catch(swallow)));
  }

  /** Takes the cache out of the checkout, after a build that succeeded. */
  async keep(): Promise<void> {
    // A link in the checkout could lead to somebody's own files.
    const files = this.places.map((piece) => path.join(this.root, piece));
    const real = await Promise.all(files.map((file) => fs.realpath(file).catch(() => undefined)));
    const pieces = this.places.filter((_, at) => real[at] === files[at]);
    if (pieces.length === 0) return;
    // webpack knows a module by its whole path.
    const root = pieces.some((piece) => path.basename(piece) === 'webpack') ? this.root : undefined;
    await using work = await makeWorkFolder(this.context.env);
    const draft = path.join(work.folder, 'entry');
    await movePieces(pieces, this.root, draft);
    await fs.writeFile(path.join(draft, MANIFEST), JSON.stringify({ pieces, root } satisfies Manifest));
    await fs.rename(draft, this.entries[root ? 'own' : 'shared']);
  }
}
