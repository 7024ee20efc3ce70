import path from 'node:path';
import { readText } from '../../host/files.ts';
import { readManifest, readOtherFields } from '../derive/manifest.ts';
import type { StartCommand } from '../start/commands.ts';
import { foldersUpTo } from '../start/environment.ts';
import { NODE_TOOL } from './installers.ts';
import type { InstallInventory } from './inventory.ts';

const EVENTS = ['preinstall', 'install', 'postinstall', 'preprepare', 'prepare', 'postprepare'];
/** It asks which package manager runs it, and none does here. */
const MANAGER_CHECK = /^npx (?:-\S+ )*only-allow \w+$/;

async function skipsScripts(root: string, { text, cwd, env }: StartCommand): Promise<boolean> {
  const files = await Promise.all(foldersUpTo(root, cwd).map((folder) => readText(path.join(folder, '.npmrc'))));
  return (
    /--ignore-scripts(?!=false)/.test(text) ||
    (env.npm_config_ignore_scripts ?? env.NPM_CONFIG_IGNORE_SCRIPTS) === 'true' ||
    files.some((settings) => /^ignore-scripts\s*=\s*true/m.test(settings ?? ''))
  );
}

/**
 * The install scripts of the repository's own packages, innermost first. They read the source (`svelte-kit sync`,
 * `nuxt prepare`, `prisma generate`), so what they wrote for one revision does not hold for another.
 */
export async function ownScripts(
  root: string,
  packageFiles: string[],
  inventory: InstallInventory,
  install: StartCommand,
) {
  if (!NODE_TOOL.test(install.text) || (await skipsScripts(root, install))) return [];
  const { pieces, linked } = inventory;
  const isInstalled = (folder: string) =>
    path.join(root, folder) === install.cwd ||
    pieces.some((piece) => path.dirname(piece) === folder && /node_modules$|\.pnp\.cjs$/.test(piece)) ||
    linked.includes(path.join(inventory.root, folder));
  const isPlugAndPlay = pieces.some((piece) => piece.endsWith('.pnp.cjs'));
  const folders = packageFiles.map((file) => path.dirname(file)).filter(isInstalled);
  const depth = (folder: string) => path.join(root, folder).split(path.sep).length;

  const commands: StartCommand[] = [];
  for (const folder of folders.sort((one, other) => depth(other) - depth(one))) {
    const cwd = path.join(root, folder);
    const [{ name, scripts }, { version }] = [await readManifest(cwd), await readOtherFields(cwd)];
    for (const event of EVENTS) {
      const script = scripts[event];
      if (script === undefined || MANAGER_CHECK.test(script) || (isPlugAndPlay && event.endsWith('prepare'))) continue;
      const about = { npm_lifecycle_event: event, npm_package_name: name, npm_package_version: version };
      const env = { ...install.env, ...about, INIT_CWD: install.cwd };
      commands.push({ stage: 'install', text: isPlugAndPlay ? `yarn run ${event}` : script, cwd, env });
    }
  }
  return commands;
}
