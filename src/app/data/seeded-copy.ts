import fs from 'node:fs/promises';
import path from 'node:path';
import { type GitContext, git } from '../../host/git.ts';
import { gitIn, records } from '../../host/git-objects.ts';
import { copyFolder, removeFolder } from '../../host/scratch.ts';

/** Dependencies and tools' caches, which hold no data. */
const NOT_DATA =
  /(?:^|\/)(?:\.git|node_modules|\.venv|venv|__pycache__|\.yarn|\.parcel-cache|\.angular|vendor\/bundle)$/;
/** What a build leaves. A server seldom rewrites it, and a copy would cost more than it saves. */
const BUILT = /\.(?:[cm]?js|css|map|pack|sst|gz|br|wasm|woff2?|node|rsc|php)$/;
const MOST_COPIED_BYTES = 200_000_000;

/** For each file and folder, what changes when it does. */
type FileStamps = Map<string, { stamp: string; size: number; isFolder: boolean }>;

async function takeStamps(root: string, folder = '', stamps: FileStamps = new Map()): Promise<FileStamps> {
  const names = (await fs.readdir(path.join(root, folder))).map((name) => path.join(folder, name));
  await Promise.all(
    names
      .filter((name) => !NOT_DATA.test(name))
      .map(async (name) => {
        const stats = await fs.lstat(path.join(root, name));
        const isFolder = stats.isDirectory();
        stamps.set(name, { stamp: isFolder ? '' : `${stats.size} ${stats.ctimeMs}`, size: stats.size, isFolder });
        if (isFolder) await takeStamps(root, name, stamps);
      }),
  );
  return stamps;
}

async function copyFile(from: string, to: string): Promise<void> {
  await fs.rm(to, { recursive: true, force: true });
  await fs.cp(from, to, { verbatimSymlinks: true, preserveTimestamps: true, mode: fs.constants.COPYFILE_FICLONE });
}

/** A side's data as it was after seeding: its stores, and whatever lay in its checkout. */
export class SeededCopy {
  #stamps: FileStamps = new Map();
  #fromGit = new Set<string>();
  readonly #copied = new Set<string>();

  private constructor(
    readonly context: GitContext,
    readonly root: string,
    readonly stores: string[],
    /** Where the copy is kept. */
    readonly folder: string,
  ) {}

  /** Nothing may write meanwhile. */
  static async take(context: GitContext, root: string, stores: string[], folder: string): Promise<SeededCopy> {
    const copy = new SeededCopy(gitIn(context, root), root, stores, folder);
    await Promise.all([copy.#keepFiles(), ...stores.map((store, index) => copyFolder(store, copy.#kept(index)))]);
    return copy;
  }

  #kept(name: string | number): string {
    return path.join(this.folder, typeof name === 'number' ? `store-${name}` : `files/${name}`);
  }

  async #keepFiles(): Promise<void> {
    const list = async (...kinds: string[]) => records(await git(this.context, 'ls-files', '-z', ...kinds));
    const [stamps, tracked, modified] = await Promise.all([takeStamps(this.root), list(), list('--modified')]);
    this.#stamps = stamps;
    this.#fromGit = new Set(tracked);
    for (const name of modified) this.#fromGit.delete(name);
    const wanted = [...stamps].filter(
      ([name, { isFolder }]) => !isFolder && !this.#fromGit.has(name) && !BUILT.test(name),
    );
    let bytes = 0;
    for (const [name, { size }] of wanted.sort(([, one], [, other]) => one.size - other.size)) {
      bytes += size;
      if (bytes > MOST_COPIED_BYTES) break;
      await copyFile(path.join(this.root, name), this.#kept(name));
      this.#copied.add(name);
    }
  }

  /** Puts everything back. It resolves to false, and changes nothing, if a file has changed of which there is no copy. */
  async restore(): Promise<boolean> {
    const { root } = this;
    const now = await takeStamps(root);
    const changed = [...this.#stamps].filter(([name, { stamp }]) => now.get(name)?.stamp !== stamp);
    const files = changed.flatMap(([name, { isFolder }]) => (isFolder ? [] : name));
    if (!files.every((name) => this.#copied.has(name) || this.#fromGit.has(name))) return false;
    // A folder that has become a link could lead the removals out of the checkout.
    if (changed.some(([name, { isFolder }]) => isFolder && now.has(name))) return false;
    for (const name of now.keys()) if (!this.#stamps.has(name)) await removeFolder(path.join(root, name));
    for (const [name, { isFolder }] of changed)
      if (isFolder) await fs.mkdir(path.join(root, name), { recursive: true });
    for (const name of files) {
      if (this.#copied.has(name)) await copyFile(this.#kept(name), path.join(root, name));
      else await git(this.context, 'checkout-index', '--force', '--', name);
    }
    for (const [index, store] of this.stores.entries()) {
      await removeFolder(store);
      await copyFolder(this.#kept(index), store);
    }
    this.#stamps = await takeStamps(root);
    return true;
  }
}
