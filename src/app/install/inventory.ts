// An install has tens of thousands of files, and the synchronous calls go through them several times faster.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { setImmediate as yieldToEvents } from 'node:timers/promises';

const FOLDER = -1;
const LINK = -2;

/** What an install left behind. Paths are from the checkout's root. */
export interface InstallInventory {
  /** Where it was installed. */
  root: string;
  /** Tells it from a later install in the same place. */
  id: string;
  /** The folders and files that move as a whole. */
  pieces: string[];
  /** Everything in them, parents first, each with its size, or `FOLDER`, or `LINK`. */
  items: [string, number][];
  /** The files and links that mention `root`, as a virtual environment's scripts and pnpm's shims do. */
  anchored: string[];
  /** Where the links lead, less those that stay within the pieces. */
  linked: string[];
}

/** Larger files are prebuilt programs, and Python corrects the path in compiled modules as it loads them. */
const isSearched = (name: string, size: number) => size < 1_000_000 && !/\.(?:pyc|map|md|d\.[cm]?ts)$/.test(name);
const YIELD_EVERY = 400;

function sizeOf(stats: fs.Stats): number {
  if (stats.isDirectory()) return FOLDER;
  return stats.isSymbolicLink() ? LINK : stats.size;
}

/** Visits all within the pieces, parents first. `visit` says whether to enter a folder. */
async function walk(root: string, pieces: string[], visit: (name: string, stats: fs.Stats) => boolean): Promise<void> {
  const pending = [...pieces];
  for (let count = 1; pending.length > 0; count++) {
    const name = pending.pop() as string;
    const stats = fs.lstatSync(`${root}/${name}`, { throwIfNoEntry: false });
    if (stats && visit(name, stats) && stats.isDirectory()) {
      for (const child of fs.readdirSync(`${root}/${name}`)) pending.push(`${name}/${child}`);
    }
    if (count % YIELD_EVERY === 0) await yieldToEvents();
  }
}

export async function takeInventory(root: string, pieces: string[]): Promise<InstallInventory> {
  const inventory: InstallInventory = { root, id: randomUUID(), pieces, items: [], anchored: [], linked: [] };
  await walk(root, pieces, (name, stats) => {
    const file = path.join(root, name);
    if (stats.isSymbolicLink()) {
      const target = fs.readlinkSync(file);
      if (target.includes(root)) inventory.anchored.push(name);
      const resolved = path.resolve(path.dirname(file), target);
      const isWithin = pieces.some((piece) => resolved.startsWith(`${root}/${piece}`));
      if (!isWithin && fs.existsSync(resolved)) inventory.linked.push(resolved);
    } else if (stats.isFile()) {
      if (isSearched(name, stats.size) && fs.readFileSync(file).includes(root)) inventory.anchored.push(name);
    } else if (!stats.isDirectory()) return false;
    inventory.items.push([name, sizeOf(stats)]);
    return true;
  });
  return inventory;
}

/** Whether anything in a piece was written after `time`, a change time on the same disk. */
export async function changedSince(root: string, piece: string, time: number): Promise<boolean> {
  let isChanged = false;
  await walk(root, [piece], (_, { ctimeMs }) => {
    isChanged ||= ctimeMs >= time;
    return !isChanged;
  });
  return isChanged;
}

/** Copies by the list, so that a source which is being removed gives an error and never a part. */
export async function copyItems(items: InstallInventory['items'], from: string, to: string): Promise<void> {
  for (const [index, [name, size]] of items.entries()) {
    const [source, target] = [`${from}/${name}`, `${to}/${name}`];
    if (size === FOLDER) fs.mkdirSync(target, { recursive: true });
    else if (size === LINK) fs.symlinkSync(fs.readlinkSync(source), target);
    else {
      fs.copyFileSync(source, target, fs.constants.COPYFILE_FICLONE);
      // Python trusts a compiled module only while its source has the same time.
      if (name.endsWith('.py')) {
        const { atime, mtime } = fs.statSync(source);
        fs.utimesSync(target, atime, mtime);
      }
    }
    if (index % YIELD_EVERY === 0) await yieldToEvents();
  }
}

/** Writes the anchored items afresh from the original, for their new place. */
export function anchorAt(root: string, inventory: InstallInventory, original: string): void {
  const asBytes = (text: string) => Buffer.from(text).toString('latin1');
  for (const name of inventory.anchored) {
    const [source, target] = [path.join(original, name), path.join(root, name)];
    const stats = fs.lstatSync(source);
    // Never written in place: pnpm's files are hard links into its store.
    fs.rmSync(target, { force: true });
    if (stats.isSymbolicLink()) fs.symlinkSync(fs.readlinkSync(source).split(inventory.root).join(root), target);
    else {
      const moved = fs.readFileSync(source, 'latin1').split(asBytes(inventory.root)).join(asBytes(root));
      fs.writeFileSync(target, moved, { encoding: 'latin1', mode: stats.mode });
    }
  }
}

/** Undoes all that was done to a copy after `lentAt`, a change time on the same disk. */
export async function restore(
  copy: string,
  inventory: InstallInventory,
  original: string,
  lentAt: number,
): Promise<void> {
  const missing = new Map(inventory.items);
  await walk(copy, inventory.pieces, (name, stats) => {
    const isIntact = missing.get(name) === sizeOf(stats) && (stats.isDirectory() || stats.ctimeMs < lentAt);
    if (isIntact) missing.delete(name);
    else fs.rmSync(path.join(copy, name), { recursive: true, force: true });
    return isIntact;
  });
  await copyItems([...missing], original, copy);
}
