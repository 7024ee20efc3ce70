import { createHash } from 'node:crypto';
import fs from 'node:fs/promises';
import path from 'node:path';
import { appSettings } from '../../core/caller-variables.ts';
import type { Environment } from '../../core/context.ts';
import { readText } from '../../host/files.ts';
import { type GitContext, git } from '../../host/git.ts';
import { gitIn, gitlinksOf, records } from '../../host/git-objects.ts';
import { findOnPath } from '../../host/programs.ts';
import { hashFile } from '../../host/uncommitted.ts';
import type { StartCommand } from '../start/commands.ts';
import type { EnvVariables } from '../start/environment.ts';
import { installInputs } from './inputs.ts';
import { isPlainInstall } from './installers.ts';

export interface InstallInputs {
  command: StartCommand;
  /** The run-book's variables, as written. */
  variables?: EnvVariables;
  copied: string[];
}

const KEY_FORMAT = 2;
/** Where a package manager keeps its downloads does not change what it installs. */
const SETTING =
  /^(?:NODE_ENV|(?:npm_config|pnpm|yarn|bun|pip|uv|poetry|pipenv|pdm)_(?!\w*(?:cache|dir|home|folder))\w+)$/i;

/** Tells versions of a program apart without starting it. */
async function programStamp(name: string, env: Environment): Promise<string> {
  const file = name.includes('/') ? null : findOnPath(name, env.PATH);
  if (!file) return '';
  const { size, mtimeMs } = await fs.stat(file);
  return `${await fs.realpath(file)} ${size} ${mtimeMs}`;
}

/**
 * A hash of all that decides what an install leaves behind, and the `package.json` files among that. Undefined where
 * that cannot be known.
 */
export async function installKey(context: GitContext, root: string, { command, variables, copied }: InstallInputs) {
  const inRoot = gitIn(context, root);
  const [tracked, submodules] = await Promise.all([git(inRoot, 'ls-files', '-z'), gitlinksOf(inRoot, 'HEAD')]);
  const inputs = await installInputs(root, [...records(tracked), ...copied], command);
  if (!inputs) return undefined;

  const hash = createHash('sha256');
  for (const file of inputs) hash.update(`${file}\0${await hashFile(path.join(root, file))}\0`);
  const [program = ''] = command.text.trim().split(/\s/);
  const programs = await Promise.all(['node', program].map((name) => programStamp(name, command.env)));
  const settings = [
    appSettings(command.env).filter(([name]) => SETTING.test(name)),
    await readText(path.join(context.env.HOME ?? root, '.npmrc')).catch(() => ''),
    !isPlainInstall(command.text) && appSettings(context.env),
  ];
  const machine = [process.version, process.platform, process.arch, programs, settings];
  hash.update(
    JSON.stringify([KEY_FORMAT, command.text, path.relative(root, command.cwd), variables, submodules, machine]),
  );
  const packageFiles = inputs.filter((file) => path.basename(file) === 'package.json');
  return { key: hash.digest('hex').slice(0, 32), packageFiles };
}
