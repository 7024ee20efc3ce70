import fs from 'node:fs/promises';
import path from 'node:path';
import type { Context } from '../../core/context.ts';
import { LIMITS } from '../../core/limits.ts';
import { lendingFolder, makeWorkFolder } from '../../host/cache-folder.ts';
import { swallow } from '../../host/debug-log.ts';
import { exists, readText } from '../../host/files.ts';
import { makeParents, movePieces, removeFolder } from '../../host/scratch.ts';
import { anchorAt, copyItems, type InstallInventory, restore } from './inventory.ts';
import { waitForLock } from './lock.ts';

/** One for each side. */
const SPARES = ['spare-1', 'spare-2'];
/** Holds the size of one copy, and its time is that of the last use. */
const USAGE = 'bytes';
const BLOCK_BYTES = 4096;

const succeeds = (operation: Promise<unknown>) => operation.then(() => true).catch(() => false);

export async function removePieces({ pieces }: InstallInventory, root: string): Promise<void> {
  await Promise.all(pieces.map((piece) => removeFolder(path.join(root, piece))));
}

/**
 * One cached install: an original that no command ever sees, and spare copies that are lent by renaming them.
 * Every change to it is one rename, so a crash or a rival costs at most a copy.
 */
export class CachedInstall {
  readonly #original: string;

  private constructor(
    readonly context: Context,
    readonly folder: string,
  ) {
    this.#original = path.join(folder, 'original');
  }

  static async at(context: Context, key: string): Promise<CachedInstall> {
    return new CachedInstall(context, path.join(await lendingFolder(context.env, 'installs'), key));
  }

  /** Makes whoever needs the same install wait for this one, instead of doing it too. */
  lock(): Promise<AsyncDisposable> {
    return waitForLock(this.folder, this.context.signal);
  }

  /** Puts the install into a checkout. Undefined if there is none; a damaged one is dropped. */
  async lend(root: string): Promise<InstallInventory | undefined> {
    const text = await readText(path.join(this.folder, 'inventory.json'));
    if (text === undefined) return undefined;
    let inventory: InstallInventory | undefined;
    try {
      inventory = JSON.parse(text) as InstallInventory;
      await this.#fill(root, inventory);
      await fs.utimes(path.join(this.folder, USAGE), new Date(), new Date());
      return inventory;
    } catch {
      if (inventory?.pieces) await removePieces(inventory, root);
      await this.drop();
      return undefined;
    }
  }

  async #fill(root: string, inventory: InstallInventory): Promise<void> {
    // Such as the interpreter of a virtual environment, which an upgrade removes.
    for (const target of inventory.linked) if (!target.startsWith(inventory.root)) await fs.access(target);
    await removePieces(inventory, root);
    await using work = await makeWorkFolder(this.context.env);
    const copy = path.join(work.folder, 'copy');
    let isTaken = false;
    for (const spare of SPARES) isTaken ||= await succeeds(fs.rename(path.join(this.folder, spare), copy));
    if (!isTaken) {
      await makeParents(inventory.pieces, copy);
      await copyItems(inventory.items, this.#original, copy);
    }
    await movePieces(inventory.pieces, copy, root);
    anchorAt(root, inventory, this.#original);
  }

  /** Keeps a copy of what was just installed. */
  async store(inventory: InstallInventory): Promise<void> {
    const bytes = inventory.items.reduce((sum, [, size]) => sum + Math.max(size, BLOCK_BYTES), 0);
    if (bytes > this.#limit) return;
    await using work = await makeWorkFolder(this.context.env);
    const entry = path.join(work.folder, 'entry');
    await fs.mkdir(path.join(entry, 'original'), { recursive: true });
    await makeParents(inventory.pieces, path.join(entry, 'original'));
    await copyItems(inventory.items, inventory.root, path.join(entry, 'original'));
    await fs.writeFile(path.join(entry, 'inventory.json'), JSON.stringify(inventory));
    await fs.writeFile(path.join(entry, USAGE), String(bytes));
    await this.drop();
    await fs.rename(entry, this.folder);
    await this.#evict();
  }

  /** From now until disposal, the checkout may do as it likes with its copy. Then the copy is mended and kept. */
  async loan(root: string, inventory: InstallInventory): Promise<AsyncDisposable> {
    const work = await makeWorkFolder(this.context.env);
    const lentAt = (await fs.stat(work.folder)).ctimeMs;
    const takeBack = async () => {
      // An entry that was made again meanwhile may hold other versions.
      const current = await readText(path.join(this.folder, 'inventory.json'));
      if (!current?.startsWith(JSON.stringify({ root: inventory.root, id: inventory.id }).slice(0, -1))) return;
      const copy = path.join(work.folder, 'copy');
      await fs.mkdir(copy);
      await movePieces(inventory.pieces, root, copy);
      await restore(copy, inventory, this.#original, lentAt);
      for (const spare of SPARES) if (await succeeds(fs.rename(copy, path.join(this.folder, spare)))) break;
      await this.#evict();
    };
    return {
      async [Symbol.asyncDispose]() {
        await using _work = work;
        // Without this spare, the next user copies the original.
        await succeeds(takeBack());
      },
    };
  }

  drop(): Promise<void> {
    return this.#remove(this.folder);
  }

  get #limit(): number {
    const given = Number.parseInt(this.context.env.LOOKSEE_INSTALL_CACHE_BYTES ?? '', 10);
    return given >= 0 ? given : LIMITS.installCacheBytes.value;
  }

  async #remove(folder: string): Promise<void> {
    await using work = await makeWorkFolder(this.context.env);
    await succeeds(fs.rename(folder, path.join(work.folder, 'removed')));
  }

  /** Keeps the most recently used entries, and as many of their spares, as fit the limit. */
  async #evict(): Promise<void> {
    const parent = path.dirname(this.folder);
    const names = (await fs.readdir(parent)).filter((name) => !name.endsWith('.lock'));
    const entries = names.map(async (name) => {
      const folder = path.join(parent, name);
      const usedAt = (await fs.stat(path.join(folder, USAGE)).catch(swallow))?.mtimeMs ?? 0;
      return { folder, usedAt, bytes: Number(await readText(path.join(folder, USAGE))) };
    });
    let room = this.#limit;
    for (const { folder, bytes } of (await Promise.all(entries)).sort((one, other) => other.usedAt - one.usedAt)) {
      for (const part of [folder, ...SPARES.map((spare) => path.join(folder, spare))]) {
        if (!(await exists(part))) continue;
        if (bytes <= room) room -= bytes;
        else await this.#remove(part);
      }
    }
  }
}
