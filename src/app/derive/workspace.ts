import path from 'node:path';
import { glob } from 'tinyglobby';
import { z } from 'zod';
import { AppFolder } from './app-folder.ts';
import { fromYaml, readTextFile, upToRepository } from './folder.ts';
import { dependenciesOf, type Package, readPackage } from './manifest.ts';

const pnpmWorkspace = z.object({ packages: z.array(z.string()) });

/** The packages of the workspace whose root this is; none if it is no root. */
export async function workspaceMembers(root: string): Promise<Package[]> {
  const patterns = [
    ...(pnpmWorkspace.safeParse(fromYaml(await readTextFile(root, 'pnpm-workspace.yaml'))).data?.packages ?? []),
    ...((await readPackage(root))?.manifest.workspaces ?? []),
  ];
  if (patterns.length === 0) return [];
  const manifests = await glob(
    patterns.map((pattern) => `${pattern.replace(/\/$/, '')}/package.json`),
    { cwd: root, ignore: ['**/node_modules/**'], expandDirectories: false },
  );
  const folders = manifests.sort().map((file) => path.join(root, path.dirname(file)));
  const members = folders.filter((folder) => folder !== root).map(readPackage);
  return (await Promise.all(members)).filter((member) => member !== undefined);
}

/** The workspace that a package is the root or a member of. A package on its own is a workspace with no members. */
export async function workspaceAround(folder: string): Promise<{ root: string; members: Package[] }> {
  for (const root of await upToRepository(folder)) {
    const members = await workspaceMembers(root);
    if (members.some((member) => root === folder || member.folder === folder)) return { root, members };
  }
  return { root: folder, members: [] };
}

/** The members of its workspace that a package depends on, each after those that it depends on itself. */
export async function librariesOf(app: AppFolder): Promise<AppFolder[]> {
  const { members } = await workspaceAround(app.folder);
  const seen = new Set([app.folder]);
  const neededBy = (dependent: Package): Package[] =>
    Object.keys(dependenciesOf(dependent)).flatMap((name) => {
      const member = members.find(({ manifest }) => manifest.name === name);
      if (!member || seen.has(member.folder)) return [];
      seen.add(member.folder);
      return [...neededBy(member), member];
    });
  return Promise.all(neededBy(app).map(({ folder }) => AppFolder.at(folder, app.project)));
}
