import semver from 'semver';
import type { EnvVariables } from '../../start/environment.ts';
import type { AppFolder } from '../app-folder.ts';
import { nodeDataSetup } from '../data/node-data-setup.ts';
import { dependenciesOf } from '../manifest.ts';
import { packageManagerOf } from '../package-manager.ts';
import { programsOfScript } from '../script-calls.ts';
import { Scripts } from '../scripts.ts';
import { methodOf, type Recipe, type Stack, type StackTraits, type StartMethod, stepsIn } from '../stack.ts';
import { librariesOf, workspaceAround } from '../workspace.ts';

/** How one package is built and served, in commands for its own folder. */
export interface NodeRecipe {
  build?: string;
  /** Serves the build. Without it, nothing is built. */
  production?: string;
  development?: string;
  /** What must be done before either. */
  prepare?: string;
  env?: EnvVariables;
}

interface NodeFramework extends StackTraits {
  recipe(app: AppFolder, scripts: Scripts): NodeRecipe | Promise<NodeRecipe>;
}

/** The first major version of each tool that does without the hashes that Node's OpenSSL has dropped. */
const LEFT_OLD_HASHES = {
  'react-scripts': 5,
  webpack: 5,
  '@vue/cli-service': 5,
  gatsby: 3,
  next: 11,
  'laravel-mix': 6,
};
/** These download a browser when they are installed, which only their tests use. */
const NO_DOWNLOAD: Record<string, EnvVariables> = {
  cypress: { CYPRESS_INSTALL_BINARY: '0' },
  chromedriver: { CHROMEDRIVER_SKIP_DOWNLOAD: 'true' },
  puppeteer: { PUPPETEER_SKIP_DOWNLOAD: 'true', PUPPETEER_SKIP_CHROMIUM_DOWNLOAD: 'true' },
};

function toolVariables(app: AppFolder): EnvVariables {
  const majorOf = (name: string) => semver.coerce(dependenciesOf(app)[name])?.major || Infinity;
  const usesOldHashes = Object.entries(LEFT_OLD_HASHES).some(
    ([name, major]) => majorOf(name) < major && majorOf(name) > 1,
  );
  return Object.fromEntries([
    ...Object.keys(app.manifest.devDependencies).flatMap((name) => Object.entries(NO_DOWNLOAD[name] ?? {})),
    ...(usesOldHashes ? [['NODE_OPTIONS', '--openssl-legacy-provider']] : []),
  ]);
}

/** What every way to run a package shares: its install, the builds of the packages that it needs, and its data. */
export async function nodePackageSetup(app: AppFolder) {
  const { root, members } = await workspaceAround(app.folder);
  const manager = await packageManagerOf(root, app.project.env);
  const libraries = await librariesOf(app);
  const needsInstall = members.length > 0 || Object.keys(dependenciesOf(app)).length > 0;
  const shared = {
    root,
    install: needsInstall ? manager.install : undefined,
    unlockedInstall: needsInstall ? manager.unlockedInstall : undefined,
    build: libraries.flatMap(({ folder, manifest }) => stepsIn(folder, manifest.scripts.build && manager.run('build'))),
    env: toolVariables(app),
    dataSetup: await nodeDataSetup([app, ...libraries], manager),
  } satisfies Partial<StartMethod>;
  return { shared, scripts: new Scripts(app.manifest.scripts, manager) };
}

/**
 * Adds the install and build of `package.json` to a recipe of another language, whose scripts and styles it makes. A stack
 * that reads `node_modules` by itself gives its `ownTool`: a script that runs that one is left to the recipe.
 */
export async function withNodeAssets(app: AppFolder, recipe: Recipe, ownTool?: RegExp): Promise<StartMethod> {
  const method = methodOf(app, recipe);
  const { shared, scripts } = await nodePackageSetup(app);
  const script = ['build', 'production'].find((name) => app.manifest.scripts[name]);
  const programs = await programsOfScript(app, script);
  const build = programs.some(({ command }) => ownTool?.test(command)) ? undefined : scripts.run(script);
  const styles = scripts.run('build:css');
  if (!shared.install || shared.root !== method.root || !(build || styles || ownTool)) return method;
  const joined = (first?: string, second?: string) => second && [first, second].filter(Boolean).join(' && ');
  return {
    ...method,
    install: joined(method.install, shared.install),
    unlockedInstall: joined(method.install, shared.unlockedInstall),
    build: [...stepsIn(app.folder, build, styles), ...(method.build ?? [])],
    env: { ...shared.env, ...method.env },
  };
}

export function nodeStack({ recipe, role = 'frontend', ...traits }: NodeFramework): Stack {
  async function methods(app: AppFolder): Promise<StartMethod[]> {
    const { shared, scripts } = await nodePackageSetup(app);
    const { build, production, development, prepare, env } = await recipe(app, scripts);
    const method = (kind: StartMethod['kind'], how: string, command: string, build?: string): StartMethod => ({
      ...shared,
      kind,
      how: `${how}, with ${scripts.manager.label}`,
      build: [...shared.build, ...stepsIn(app.folder, prepare, build)],
      serve: { folder: app.folder, command },
      env: { ...shared.env, ...env },
    });
    return [
      ...(production ? [method('production', build ? 'production build' : 'its own server', production, build)] : []),
      ...(development ? [method('development', 'development server', development)] : []),
    ];
  }
  return { ...traits, role, language: 'node', methods };
}
