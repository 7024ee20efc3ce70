import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import type { Environment } from '../../core/context.ts';
import { exists } from '../../host/files.ts';

/** Where languages, their packages and their caches are installed. An app keeps no data there. */
const TOOLCHAINS = [
  ...['.nvm', '.fnm', '.volta', '.nodenv', '.npm', '.npmrc', '.yarn', '.yarnrc.yml', '.bun', '.deno', '.node-gyp'],
  ...['.asdf', '.tool-versions', '.pyenv', '.python-version', '.conda', '.condarc', '.virtualenvs', '.phpenv'],
  ...['.rbenv', '.rvm', '.rubies', '.ruby-version', '.gem', '.bundle'],
  ...['go/bin', 'go/pkg', '.cargo', '.rustup', '.composer'],
  ...['.m2', '.gradle', '.sdkman', '.dotnet', '.nuget', '.mix', '.hex', '.local/bin', '.local/lib'],
  ...['mise', 'fnm', 'pnpm', 'uv', 'gem', 'virtualenvs', 'pypoetry'].map((name) => `.local/share/${name}`),
  ...['mise', 'go', 'uv', 'pypoetry', 'composer', 'pnpm'].map((name) => `.config/${name}`),
  ...['Python', 'pnpm', 'Application Support/fnm', 'Application Support/go'].map((name) => `Library/${name}`),
  '.local/state/mise',
];

const TOOL_CACHES = [
  ...['node', 'node-gyp', 'yarn', 'Yarn', 'pnpm', 'deno', 'prisma', 'ms-playwright', 'puppeteer', 'next-swc'],
  ...['pip', 'uv', 'pypoetry', 'go-build', 'hugo_cache', 'composer', 'mise'],
];

/** Furnishes a home folder that has the user's tools and none of their data. Resolves to the variables that lead to it. */
export async function furnishHome(folder: string, env: Environment): Promise<Environment> {
  const real = env.HOME || os.homedir();
  const link = async (name: string, target = path.join(real, name)) => {
    if (!(await exists(target).catch(() => false))) return;
    await fs.mkdir(path.dirname(path.join(folder, name)), { recursive: true });
    await fs.symlink(target, path.join(folder, name));
  };
  const caches = TOOL_CACHES.flatMap((name) => [
    link(`.cache/${name}`, env.XDG_CACHE_HOME ? path.join(env.XDG_CACHE_HOME, name) : undefined),
    link(`Library/Caches/${name}`),
  ]);
  await Promise.all([...TOOLCHAINS.map((name) => link(name)), ...caches]);
  return {
    HOME: folder,
    XDG_CACHE_HOME: undefined,
    XDG_DATA_HOME: undefined,
    XDG_CONFIG_HOME: undefined,
    XDG_STATE_HOME: undefined,
  };
}
