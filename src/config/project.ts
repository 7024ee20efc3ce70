import fs from 'node:fs/promises';
import path from 'node:path';
import { errorCode, exists } from '../host/files.ts';

export const CONFIG_NAME = 'looksee.config.json';
export const VERFIX_CONFIG_NAME = 'verfix.config.json';

export interface Project {
  root: string;
  /** The configuration file, whether or not it exists. */
  configFile: string;
  /** `.looksee`, or `.verfix` in a Verfix project. */
  workDir: string;
}

export async function locateProject(root: string, configOption?: string): Promise<Project> {
  const has = (name: string) => exists(path.join(root, name));
  const isVerfix =
    !(await has(CONFIG_NAME)) &&
    ((await has(VERFIX_CONFIG_NAME)) || (!(await has('.looksee')) && (await has('.verfix'))));
  const namesVerfix = configOption !== undefined && path.basename(configOption) === VERFIX_CONFIG_NAME;
  const defaultName = isVerfix && (await has(VERFIX_CONFIG_NAME)) ? VERFIX_CONFIG_NAME : CONFIG_NAME;
  return {
    root,
    configFile: path.resolve(root, configOption ?? defaultName),
    workDir: path.join(root, isVerfix || (namesVerfix && !(await has(CONFIG_NAME))) ? '.verfix' : '.looksee'),
  };
}

/** The nearest folder, from this one up to the root of its repository, that has a configuration. */
export async function configuredFolder(start: string): Promise<string | undefined> {
  let nearest: string | undefined;
  for (let folder = start; ; folder = path.dirname(folder)) {
    const has = (name: string) => exists(path.join(folder, name)).catch(() => false);
    if (!nearest && ((await has(CONFIG_NAME)) || (await has(VERFIX_CONFIG_NAME)))) nearest = folder;
    if (nearest === start || (await has('.git'))) return nearest;
    if (folder === path.dirname(folder)) return undefined;
  }
}

/** Makes the working folder and keeps it out of git, because it holds logins and keys. */
export async function ensureWorkDir({ workDir }: Project): Promise<void> {
  await fs.mkdir(workDir, { recursive: true });
  await fs.writeFile(path.join(workDir, '.gitignore'), '*\n', { flag: 'wx' }).catch((error) => {
    if (errorCode(error) !== 'EEXIST') throw error;
  });
}
