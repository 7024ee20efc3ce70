import path from 'node:path';
import type { Environment } from '../../core/context.ts';
import type { App } from './candidate.ts';
import { firstPresent, subfolders, wayTo } from './folder.ts';
import { nodeApp } from './node-app.ts';
import { pythonApp } from './python-app.ts';
import { staticApp } from './static-app.ts';
import { workspaceMembers } from './workspace.ts';

const ROLES: App['role'][] = ['frontend', 'server', 'files'];
const BESIDE_THE_APP = /(?:^|\/)(?:docs?|storybook|examples?|playground|demos?|tests?|e2e|fixtures|templates)(?:\/|$)/;
const USUAL_SUBFOLDER = /front|web|client|site|^(?:app|ui|www|server|backend|dashboard|admin)$/i;

/** Every app in the project's own folder, its workspace's packages and the subfolders where apps usually are. */
export async function findApps(project: string, env: Environment, home = project): Promise<App[]> {
  const members = (await workspaceMembers(project)).map(({ folder }) => folder);
  const usual = (await subfolders(project)).filter((name) => USUAL_SUBFOLDER.test(name));
  const grouped = (await subfolders(path.join(project, 'apps'))).map((name) => `apps/${name}`);
  const folders = new Set([project, ...members, ...[...usual, ...grouped].map((name) => path.join(project, name))]);
  const apps = [...folders].map(
    async (folder) =>
      (await pythonApp(folder, project, env, home)) ??
      (await nodeApp(folder, project, env)) ??
      (await staticApp(folder, project, env)),
  );
  return (await Promise.all(apps)).filter((app) => app !== undefined);
}

/** Whether the project's own folder is the app, whatever its subfolders hold. */
async function leads(app: App): Promise<boolean> {
  if (app.role !== 'server') return app.role === 'frontend';
  // A workspace's `start` script most often starts all its members, on ports of their own.
  if ((await workspaceMembers(app.folder)).length > 0) return false;
  return Boolean(await firstPresent(app.folder, ['templates', 'views', 'public', 'static', 'manage.py']));
}

/** The apps most likely to be the one that a user looks at. More than one means that it cannot be told. */
export async function likeliestApps(project: string, apps: App[]): Promise<App[]> {
  const own = apps.find(({ folder }) => folder === project);
  if (own && (await leads(own))) return [own];
  const main = apps.filter(({ folder }) => !BESIDE_THE_APP.test(wayTo(project, folder) ?? ''));
  const pool = main.length > 0 ? main : apps;
  const best = ROLES.find((role) => pool.some((app) => app.role === role));
  const equals = pool.filter(({ role }) => role === best);
  const isOwnAmongThem = own && equals.includes(own) && (await workspaceMembers(project)).length === 0;
  return isOwnAmongThem ? [own] : equals;
}
