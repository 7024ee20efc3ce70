import fs from 'node:fs/promises';
import path from 'node:path';
import { appSettings } from '../core/caller-variables.ts';
import type { Runbook } from '../core/runbook.ts';
import { lendingFolder, makeWorkFolder } from '../host/cache-folder.ts';
import { logDecision, swallow } from '../host/debug-log.ts';
import { exists, readText } from '../host/files.ts';
import { git } from '../host/git.ts';
import { gitIn, records } from '../host/git-objects.ts';
import { hashJson, hashSortedJson } from '../host/hash.ts';
import { movePieces, removeFolder } from '../host/scratch.ts';
import { hashFile } from '../host/uncommitted.ts';
import { type CommandRunner, StartError } from './start/commands.ts';

/** Compiled code, and the keys that it was compiled with. What a build has fetched lies beside them, and is data. */
const NEXT_CACHES = ['turbopack', 'webpack', '.tsbuildinfo', '.rscinfo', '.previewinfo'].map((name) =>
  path.join('.next/cache', name),
);
/** A bundler sees for itself that one of these has changed. Any other file may be read by a plug-in that tells nobody. */
const MODULE = /\.(?:[cm]?[jt]sx?|s?css)$/;
const SETTINGS = /(?:^|\/)\.[^/]+$|\.config\.\w+$/;
const RELATIVE_PATH = /(?<=["'])\.\.?\/[^"'\n]+/g;
const MOST_KEPT = 4;
const MANIFEST = 'manifest.json';

interface Manifest {
  pieces: string[];
  /** The checkout's path, for a cache that is of use only there. */
  root?: string;
}

const withoutEnding = (file: string): string => file.replace(MODULE, '').replace(/\/index$/, '');

/** Tells the files whose edits a bundler is trusted to notice: modules that no settings file names. */
async function trustedAmong(root: string, files: string[]): Promise<(file: string) => boolean> {
  const named = new Set<string>();
  for (const file of files.filter((one) => MODULE.test(one) && SETTINGS.test(one)))
    for (const given of (await readText(path.join(root, file)))?.match(RELATIVE_PATH) ?? [])
      named.add(withoutEnding(path.join(path.dirname(file), given)));
  return (file) => MODULE.test(file) && !SETTINGS.test(file) && !named.has(withoutEnding(file));
}

/** What a build tool keeps for its next build, handed from one checkout to the next by renaming. */
export class BuildCache {
  private constructor(
    private readonly commands: CommandRunner,
    /** Where a tool may leave a cache, from the checkout's root. */
    private readonly places: string[],
    /** The entry that both sides use, and that of this side alone. */
    private readonly entries: { shared: string; own: string },
  ) {}

  static async open(commands: CommandRunner, runbook: Runbook, copied: string[], side: string): Promise<BuildCache> {
    const { context, place } = commands;
    const listed = records(await git(gitIn(context, place.root), 'ls-files', '-z', '--stage'));
    const tracked = new Map(listed.map((line) => [line.slice(line.indexOf('\t') + 1), line]));
    const isTrusted = await trustedAmong(place.root, [...tracked.keys()]);
    const others = [...tracked].filter(([file]) => !isTrusted(file));
    const ignored = await Promise.all(copied.map((file) => hashFile(path.join(place.root, file))));
    const key = hashSortedJson([others, copied, ignored, runbook, appSettings(context.env), process.version]);
    const packages = [...tracked.keys()].filter((file) => path.basename(file) === 'package.json');
    const places = packages.flatMap((file) => NEXT_CACHES.map((name) => path.join(path.dirname(file), name)));
    const shared = path.join(await lendingFolder(context.env, 'builds'), key);
    return new BuildCache(commands, places, { shared, own: `${shared}-${hashJson(side)}` });
  }

  /** A link in the checkout could lead to somebody's own files. */
  async #present(): Promise<string[]> {
    const files = this.places.map((piece) => path.join(this.commands.place.root, piece));
    const real = await Promise.all(files.map((file) => fs.realpath(file).catch(() => undefined)));
    return this.places.filter((_, at) => real[at] === files[at]);
  }

  async #lend(entry: string): Promise<boolean> {
    const { context, place } = this.commands;
    if (!(await exists(entry))) return false;
    await using work = await makeWorkFolder(context.env);
    const taken = path.join(work.folder, 'entry');
    await fs.rename(entry, taken);
    const { pieces, root = place.root }: Manifest = JSON.parse(await fs.readFile(path.join(taken, MANIFEST), 'utf8'));
    const isOccupied = await Promise.all(pieces.map((piece) => exists(path.join(place.root, piece, '../..'))));
    if (root !== place.root || isOccupied.includes(true)) return false;
    await movePieces(pieces, taken, place.root);
    return true;
  }

  async #keep(): Promise<void> {
    const { context, place } = this.commands;
    const pieces = await this.#present();
    if (pieces.length === 0) return;
    // webpack knows a module by its whole path.
    const root = pieces.some((piece) => path.basename(piece) === 'webpack') ? place.root : undefined;
    const entry = this.entries[root ? 'own' : 'shared'];
    await using work = await makeWorkFolder(context.env);
    const draft = path.join(work.folder, 'entry');
    await movePieces(pieces, place.root, draft);
    await fs.writeFile(path.join(draft, MANIFEST), JSON.stringify({ pieces, root } satisfies Manifest));
    await fs.rename(draft, entry);
    const parent = path.dirname(entry);
    const kept = (await fs.readdir(parent)).map(async (name) => ({
      name,
      keptAt: (await fs.stat(path.join(parent, name))).mtimeMs,
    }));
    // Renamed first, so that nobody is lent half an entry.
    for (const { name } of (await Promise.all(kept)).sort((one, other) => other.keptAt - one.keptAt).slice(MOST_KEPT))
      await fs.rename(path.join(parent, name), path.join(work.folder, name));
  }

  /** Runs `build` with the cache of an earlier one. A failure counts only if there is one without the cache too. */
  async around(build: () => Promise<void>): Promise<void> {
    const { own, shared } = this.entries;
    const isLent = (await this.#lend(own).catch(swallow)) || (await this.#lend(shared).catch(swallow));
    if (isLent) logDecision('building with the cache of an earlier build');
    try {
      await build().catch(async (error) => {
        if (!isLent || !(error instanceof StartError) || error.failure.class === 'env') throw error;
        logDecision('building again, with no cache');
        for (const piece of await this.#present()) await removeFolder(path.join(this.commands.place.root, piece));
        await build();
      });
    } catch (error) {
      // A build that was cut short may have written half a cache.
      if (error instanceof StartError && error.failure.class === 'deliverable') await this.#keep().catch(swallow);
      throw error;
    }
    await this.#keep().catch(swallow);
  }
}
