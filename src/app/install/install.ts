import fs from 'node:fs/promises';
import path from 'node:path';
import { makeWorkFolder, workFolders } from '../../host/cache-folder.ts';
import { exists } from '../../host/files.ts';
import { type CommandRunner, type StartCommand, StartError } from '../start/commands.ts';
import { foldersUpTo } from '../start/environment.ts';
import { CachedInstall, removePieces } from './cache.ts';
import { isNodeInstall, NODE_TOOL } from './installers.ts';
import { type InstallInventory, takeInventory } from './inventory.ts';
import { type InstallInputs, installKey } from './key.ts';
import { holdsOwnCode, listLeftovers, sortLeftovers } from './leftovers.ts';
import { waitForLock } from './lock.ts';
import { ownScripts } from './own-scripts.ts';

const PYTHON_TOOL = /\b(?:pip3?|python[\d.]*|uv|poetry|pipenv|pdm)\b/;

/** Whether the user's own folder has any of what the command would install, and so might overwrite. */
export async function hasDependencies(root: string, cwd: string, command: string): Promise<boolean> {
  const [isNode, isPython] = [NODE_TOOL.test(command), PYTHON_TOOL.test(command)];
  const names = [
    ...(/\bcomposer\b/.test(command) ? ['vendor/autoload.php'] : []),
    ...(isNode || !isPython ? ['node_modules', '.pnp.cjs'] : []),
    ...(isPython || !isNode ? ['.venv/pyvenv.cfg', 'venv/pyvenv.cfg'] : []),
  ];
  const places = foldersUpTo(root, cwd).flatMap((folder) => names.map((name) => path.join(folder, name)));
  return (await Promise.all(places.map(exists))).includes(true);
}

const listData = async ({ env }: StartCommand): Promise<string[]> =>
  env.DATA_DIR ? fs.readdir(env.DATA_DIR, { recursive: true }) : [];

/** Runs the install. Resolves to what it left, unless a later checkout could not do with a copy of that. */
async function installAfresh(commands: CommandRunner, { command }: InstallInputs, packageFiles: string[]) {
  const { context, place } = commands;
  const before = await listLeftovers(context, place.root);
  const dataBefore = await listData(command);
  await using marker = await makeWorkFolder(context.env);
  const startedAt = (await fs.stat(marker.folder)).ctimeMs;
  await commands.run(command);
  const after = await listLeftovers(context, place.root);
  const { pieces, others } = await sortLeftovers(place.root, before, after, startedAt);
  const isOnlyNode = isNodeInstall(command.text);
  const wroteData = (await listData(command)).some((name) => !dataBefore.includes(name));
  // With nothing to show, it has installed somewhere else.
  if (wroteData || (pieces.length === 0 && !isOnlyNode)) return undefined;
  const inventory = await takeInventory(place.root, pieces);
  const scripts = await ownScripts(place.root, packageFiles, inventory, command);
  const isRepeatable = others.length === 0 || (isOnlyNode && scripts.length > 0);
  return isRepeatable && !(await holdsOwnCode(inventory)) ? inventory : undefined;
}

/** Gives a checkout its dependencies. Disposing of the result hands them back to the cache. */
export async function installWithCache(
  commands: CommandRunner,
  install: InstallInputs,
  say: (text: string) => void,
): Promise<AsyncDisposable | undefined> {
  const { context } = commands;
  const { root } = commands.place;
  const { command } = install;
  const uncached = async () => {
    say(command.text);
    return void (await commands.run(command));
  };
  // The cache moves and removes folders, which it may do only in a checkout of ours.
  if (!root.startsWith((await workFolders(context.env)) + path.sep)) return uncached();
  // What two installs in one checkout leave at the same time could not be told apart.
  await using _turn = await waitForLock(root, context.signal);
  const { key, packageFiles = [] } = (await installKey(context, root, install)) ?? {};
  if (!key) return await uncached();
  const cached = await CachedInstall.at(context, key);

  let lent: InstallInventory | undefined = await cached.lend(root);
  if (!lent) {
    await using _lock = await cached.lock();
    lent = await cached.lend(root);
    if (!lent) {
      say(command.text);
      const inventory = await installAfresh(commands, install, packageFiles);
      if (!inventory) return undefined;
      await cached.store(inventory).catch((error) => {
        context.emit({ type: 'warning', text: `The install could not be cached: ${error.message}` });
      });
      return await cached.loan(root, inventory);
    }
  }

  commands.buildLog.add(`$ ${command.text}\n[taken from the cache]\n`);
  const loan = await cached.loan(root, lent);
  try {
    for (const script of await ownScripts(root, packageFiles, lent, command)) await commands.run(script);
    return loan;
  } catch (error) {
    await loan[Symbol.asyncDispose]();
    if (!(error instanceof StartError)) throw error;
    // The script may need its package manager around it, so only the real install can tell whether it is broken.
    await removePieces(lent, root);
    return await uncached();
  }
}
