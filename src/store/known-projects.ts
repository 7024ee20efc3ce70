import fs from 'node:fs/promises';
import path from 'node:path';
import type { Environment } from '../core/context.ts';
import { cacheFolder } from '../host/cache-folder.ts';
import { swallow } from '../host/debug-log.ts';
import { exists, readText, writeWhole } from '../host/files.ts';
import { hashContent } from '../host/hash.ts';

/** A project as a dashboard lists it. */
export interface ShownProject {
  id: string;
  name: string;
  /** The `cwd` of all that is asked about the project. */
  root: string;
  workDir: string;
}

export const projectId = (root: string): string => hashContent(root).slice(0, 12);

/** Notes that Looksee was used in this folder, for the dashboard's picker. A file each, so that no writer needs a lock. */
export async function rememberProject(root: string, env: Environment): Promise<void> {
  try {
    const file = path.join(await cacheFolder(env, 'projects'), projectId(root));
    if (!(await exists(file))) await writeWhole(file, root);
  } catch (error) {
    // The picker is not worth a command.
    swallow(error);
  }
}

/** The folders in which Looksee was used on this machine. Those that are gone are forgotten. */
export async function knownProjects(env: Environment): Promise<string[]> {
  const folder = await cacheFolder(env, 'projects');
  const roots = (await fs.readdir(folder)).map(async (name) => {
    const root = await readText(path.join(folder, name));
    if (!root || projectId(root) !== name) return [];
    if (await exists(root)) return [root];
    await fs.rm(path.join(folder, name), { force: true });
    return [];
  });
  return (await Promise.all(roots)).flat().sort();
}
