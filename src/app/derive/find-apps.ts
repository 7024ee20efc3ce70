import path from 'node:path';
import type { Environment } from '../../core/context.ts';
import { AppFolder } from './app-folder.ts';
import type { DerivedApp } from './candidate.ts';
import { candidatesOf } from './candidates.ts';
import { firstPresent, subfolders } from './folder.ts';
import { apiPortsOf } from './ports.ts';
import type { StackFolder } from './stack.ts';
import { STACKS } from './stacks.ts';
import { workspaceMembers } from './workspace.ts';

const ROLES: DerivedApp['role'][] = ['frontend', 'server', 'files'];
const BESIDE_THE_APP = /(?:^|\/)(?:docs?|storybook|examples?|playground|demos?|tests?|e2e|fixtures|templates)(?:\/|$)/;
const USUAL_SUBFOLDER =
  /front|back-?end|web|client|site|server|(?:^|[-_])(?:app|api|ui)$|^(?:www|dashboard|admin|docs)$/i;
const MANIFESTS = [
  'package.json',
  'manage.py',
  'requirements.txt',
  'pyproject.toml',
  'composer.json',
  'Gemfile',
  'go.mod',
];

async function filterAsync<Item>(items: Item[], keeps: (item: Item) => boolean | Promise<boolean>): Promise<Item[]> {
  const isKept = await Promise.all(items.map(keeps));
  return items.filter((_, at) => isKept[at]);
}

async function partAt(app: AppFolder): Promise<StackFolder[]> {
  for (const stack of STACKS) if (await stack.recognises(app)) return [{ app, stack }];
  return [];
}

/** The subfolders with these names, and those of any name that have a manifest. */
async function likelySubfolders(folder: string, names?: RegExp): Promise<string[]> {
  return filterAsync(
    await subfolders(folder),
    async (each) => names?.test(path.basename(each)) || Boolean(await firstPresent(each, MANIFESTS)),
  );
}

/** Every app in the project's own folder, its workspace's packages and the subfolders where apps usually are. */
export async function findApps(project: string, env: Environment, home = project): Promise<DerivedApp[]> {
  const at = (folder: string) => AppFolder.at(folder, { folder: project, home, env });
  const partsIn = async (folders: string[]) =>
    (await Promise.all([...new Set(folders)].map(async (folder) => partAt(await at(folder))))).flat();
  const root = await at(project);
  let parts = [
    ...(await partAt(root)),
    ...(await partsIn([
      ...(await workspaceMembers(project)).map(({ folder }) => folder),
      ...(await likelySubfolders(project, USUAL_SUBFOLDER)),
      ...(await likelySubfolders(path.join(project, 'apps'), /./)),
    ])),
  ];
  if (parts.length === 0) {
    const folders = await subfolders(project);
    const deeper = await Promise.all(folders.map((folder) => likelySubfolders(folder)));
    parts = await partsIn([...folders, ...deeper.flat()]);
  }
  // A subfolder without a manifest, such as `public` or a Python package, is a piece of the app around it.
  const own = parts.find(({ app }) => app === root)?.stack.role;
  parts = await filterAsync(parts, ({ app, stack }) => {
    const isApi = own === 'frontend' && stack.role === 'server';
    return app === root || !own || own === 'files' || isApi || app.has(...MANIFESTS);
  });

  const servers = parts.filter(({ app, stack }) => stack.role === 'server' && !BESIDE_THE_APP.test(app.place ?? ''));
  return parts.map((part) => ({
    name: part.app.manifest.name ?? path.basename(part.app.folder),
    folder: part.app.folder,
    place: part.app.place ?? '.',
    role: part.stack.role,
    callsApi: async () => (await apiPortsOf(part)).length > 0,
    candidates: () => candidatesOf(part, { root, parts, servers }),
  }));
}

/** Whether the project's own folder is the app, whatever its subfolders hold. */
async function isTheApp(app: DerivedApp, others: DerivedApp[]): Promise<boolean> {
  if (app.role !== 'server') return app.role === 'frontend';
  // A workspace's `start` script most often starts all its members, on ports of their own.
  if ((await workspaceMembers(app.folder)).length > 0) return false;
  for (const other of others) if (other.role === 'frontend' && (await other.callsApi())) return false;
  return Boolean(await firstPresent(app.folder, ['templates', 'views', 'public', 'static', 'manage.py', 'index.php']));
}

/** Those that are where apps usually are, or call an API. One in a folder such as `slides` counts only for want of them. */
async function usuallyPlaced(project: string, apps: DerivedApp[]): Promise<DerivedApp[]> {
  const members = (await workspaceMembers(project)).map(({ folder }) => folder);
  const usual = await filterAsync(apps, ({ folder, place, role, callsApi }) => {
    if (place === '.' || members.includes(folder) || place.startsWith('apps/') || USUAL_SUBFOLDER.test(place))
      return true;
    return role === 'frontend' && callsApi();
  });
  return usual.some(({ role }) => role !== 'files') ? usual : apps;
}

/** The apps most likely to be the one that a user looks at. More than one means that it cannot be told. */
export async function likeliestApps(project: string, apps: DerivedApp[]): Promise<DerivedApp[]> {
  const own = apps.find(({ folder }) => folder === project);
  const notBeside = apps.filter(({ place }) => !BESIDE_THE_APP.test(place));
  const main = await usuallyPlaced(project, notBeside);
  if (own && (await isTheApp(own, main))) return [own];
  const pool = main.length > 0 ? main : apps;
  const best = ROLES.find((role) => pool.some((app) => app.role === role));
  const equals = pool.filter(({ role }) => role === best);
  const isOwnAmongThem = own && equals.includes(own) && (await workspaceMembers(project)).length === 0;
  return isOwnAmongThem ? [own] : equals;
}
