import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import type { Environment } from '../../core/context.ts';
import { exists } from '../../host/files.ts';

/** Where languages, their packages and their caches are installed. An app keeps no data there. */
const TOOLCHAINS = [
  ...['.nvm', '.fnm', '.volta', '.nodenv', '.npm', '.npmrc', '.yarn', '.yarnrc.yml', '.bun', '.deno', '.node-gyp'],
  ...['.asdf', '.tool-versions', '.pyenv', '.python-version', '.conda', '.condarc', '.virtualenvs', '.phpenv'],
  ...['.rbenv', '.rvm', '.rubies', '.ruby-version', '.gem', '.bundle', 'go', '.cargo', '.rustup', '.composer'],
  ...['.m2', '.gradle', '.sdkman', '.dotnet', '.nuget', '.mix', '.hex', '.cache', '.local/bin', '.local/lib'],
  ...['mise', 'fnm', 'pnpm', 'uv', 'gem', 'virtualenvs', 'pypoetry'].map((name) => `.local/share/${name}`),
  ...['mise', 'go', 'uv', 'pypoetry', 'composer', 'pnpm'].map((name) => `.config/${name}`),
  ...['Caches', 'Python', 'pnpm', 'Application Support/fnm', 'Application Support/go'].map((name) => `Library/${name}`),
  '.local/state/mise',
];

/** Furnishes a home folder that has the user's tools and none of their data. Resolves to the variables that lead to it. */
export async function furnishHome(folder: string, env: Environment): Promise<Environment> {
  const real = env.HOME || os.homedir();
  const link = async (name: string) => {
    if (!(await exists(path.join(real, name)).catch(() => false))) return;
    await fs.mkdir(path.dirname(path.join(folder, name)), { recursive: true });
    await fs.symlink(path.join(real, name), path.join(folder, name));
  };
  await Promise.all(TOOLCHAINS.map(link));
  return { HOME: folder, XDG_DATA_HOME: undefined, XDG_CONFIG_HOME: undefined, XDG_STATE_HOME: undefined };
}
