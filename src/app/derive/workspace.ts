import path from 'node:path';
import { escapeRegExp } from '../../core/text.ts';
import { subfolders, textOf, upToRepository } from './folder.ts';
import { dependenciesOf, type Package, readPackage } from './manifest.ts';

export interface Workspace {
  root: string;
  members: Package[];
}

/** The `packages` list of `pnpm-workspace.yaml`, in either of YAML's two spellings. */
function pnpmPatterns(yaml: string): string[] {
  const bare = yaml.replaceAll('\r', '').replace(/(?:^|[ \t])#.*/gm, '');
  const [, inline, block] = /^["']?packages["']?:\s*?(?:\[([^\]]*)\]|((?:\n[ \t]*(?:-.*)?$)+))/m.exec(bare) ?? [];
  const items = inline?.split(',') ?? block?.split('\n').map((line) => line.replace(/^\s*-/, '')) ?? [];
  return items.map((item) => item.trim().replace(/^(["'])(.*)\1$/, '$2')).filter(Boolean);
}

async function expand(folder: string, [segment, ...rest]: string[]): Promise<string[]> {
  if (segment === undefined) return [folder];
  if (!segment.includes('*')) return expand(path.join(folder, segment), rest);
  const shape = new RegExp(`^${segment.split(/\*+/).map(escapeRegExp).join('.*')}$`);
  const names = (await subfolders(folder)).filter((name) => shape.test(name));
  const isDeep = segment === '**';
  const below = names.map((name) => expand(path.join(folder, name), isDeep ? [segment, ...rest] : rest));
  return (await Promise.all(isDeep ? [expand(folder, rest), ...below] : below)).flat();
}

/** The packages of the workspace whose root this is; none if it is no root. */
export async function workspaceMembers(root: string): Promise<Package[]> {
  const patterns = [
    ...pnpmPatterns(await textOf(root, 'pnpm-workspace.yaml')),
    ...((await readPackage(root))?.manifest.workspaces ?? []),
  ];
  const matching = async (list: string[]) =>
    (await Promise.all(list.map((pattern) => expand(root, pattern.split('/').filter(Boolean))))).flat();
  const excluded = new Set(await matching(patterns.flatMap((pattern) => /^!(.*)/.exec(pattern)?.[1] ?? [])));
  const folders = new Set(await matching(patterns.filter((pattern) => !pattern.startsWith('!'))));
  const members = [...folders].filter((folder) => folder !== root && !excluded.has(folder));
  return (await Promise.all(members.map(readPackage))).filter((member) => member !== undefined);
}

/** The workspace that a package is the root or a member of. A package on its own is a workspace with no members. */
export async function workspaceAround(folder: string): Promise<Workspace> {
  for (const root of await upToRepository(folder)) {
    const members = await workspaceMembers(root);
    if (members.some((member) => root === folder || member.folder === folder)) return { root, members };
  }
  return { root: folder, members: [] };
}

/** The members that a package depends on, each after those that it depends on itself. */
export function neededMembers(app: Package, { members }: Workspace): Package[] {
  const seen = new Set([app.folder]);
  const neededBy = (dependent: Package): Package[] =>
    Object.keys(dependenciesOf(dependent)).flatMap((name) => {
      const member = members.find(({ manifest }) => manifest.name === name);
      if (!member || seen.has(member.folder)) return [];
      seen.add(member.folder);
      return [...neededBy(member), member];
    });
  return neededBy(app);
}
