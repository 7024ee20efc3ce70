import path from 'node:path';
import type { Environment } from '../../core/context.ts';
import type { Runbook } from '../../core/runbook.ts';
import type { App, Candidate } from './candidate.ts';
import { firstPresent, wayTo } from './folder.ts';
import { FRAMEWORKS, type Framework } from './frameworks.ts';
import { dependenciesOf, type Package, readPackage } from './manifest.ts';
import { NODE_SERVER } from './node-server.ts';
import { packageManagerOf } from './package-manager.ts';
import { Scripts } from './scripts.ts';
import { within } from './shell.ts';
import { neededMembers, workspaceAround } from './workspace.ts';

async function candidatesFor(app: Package, framework: Framework, project: string, env: Environment) {
  const workspace = await workspaceAround(app.folder);
  const { root, members } = workspace;
  const manager = await packageManagerOf(root, env);
  const { production, development, env: variables } = await framework.recipe(app, new Scripts(app, manager));
  const inApp = (command: string) => within(wayTo(root, app.folder), command);
  const libraryBuilds = neededMembers(app, workspace)
    .filter(({ manifest }) => manifest.scripts.build)
    .map(({ folder }) => within(wayTo(root, folder), manager.run('build')));
  const needsInstall = members.length > 0 || Object.keys(dependenciesOf(app)).length > 0;

  const place = wayTo(project, app.folder);
  const candidate = (kind: Candidate['kind'], how: string, serve: string, appBuild?: string): Candidate => {
    const build = appBuild ? [...libraryBuilds, inApp(appBuild)] : libraryBuilds;
    const runbook: Runbook = {
      cwd: wayTo(project, root),
      install: needsInstall ? manager.install : undefined,
      build: build.length > 0 ? build : undefined,
      serve: { cmd: inApp(serve) },
      env: variables,
    };
    return {
      kind,
      runbook,
      reason: `${framework.name} app${place ? ` in ${place}` : ''}: ${how}, with ${manager.label}`,
    };
  };

  const candidates: Candidate[] = [];
  if (production) {
    const { build, serve } = production;
    candidates.push(candidate('production', build ? 'production build' : 'its own server', serve, build));
  }
  if (development) candidates.push(candidate('development', 'development server', development));
  const [first] = candidates;
  if (first && needsInstall && manager.unlockedInstall) {
    const runbook = { ...first.runbook, install: manager.unlockedInstall };
    candidates.push({ kind: 'unlocked', runbook, reason: `${first.reason}, not held to the lockfile` });
  }
  return candidates;
}

/** The app that the package in `folder` is, if it is one. Its run-books are written for `project`. */
export async function nodeApp(folder: string, project: string, env: Environment): Promise<App | undefined> {
  const hasServerFile = await firstPresent(folder, ['server.js', 'server.mjs', 'server.cjs']);
  const bare = { scripts: {}, dependencies: {}, devDependencies: {}, workspaces: [] };
  const app: Package | undefined =
    (await readPackage(folder)) ?? (hasServerFile ? { folder, manifest: bare } : undefined);
  if (!app) return undefined;
  for (const framework of [...FRAMEWORKS, NODE_SERVER]) {
    if (!(await framework.recognises(app))) continue;
    return {
      name: app.manifest.name ?? path.basename(folder),
      folder,
      role: framework === NODE_SERVER ? 'server' : 'frontend',
      candidates: () => candidatesFor(app, framework, project, env),
    };
  }
  return undefined;
}
