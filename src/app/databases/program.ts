import path from 'node:path';
import { execa } from 'execa';
import { glob } from 'tinyglobby';
import which from 'which';
import type { Environment } from '../../core/context.ts';
import { DefectError } from '../../core/defect.ts';
import type { DatabaseServerKind } from './kinds.ts';

const ENGINE_ANSWER_MS = 10_000;

/** The first of these programs on the PATH, or else in the folders, the newest version first. */
export async function findDatabaseProgram(
  names: string[],
  folders: string[],
  env: Environment,
): Promise<string | undefined> {
  const found = await glob(folders, { onlyDirectories: true, absolute: true, expandDirectories: false });
  found.sort((one, other) => other.localeCompare(one, 'en', { numeric: true }));
  const searched = [env.PATH, ...found].join(path.delimiter);
  return names.map((name) => which.sync(name, { nothrow: true, path: searched })).find(Boolean) ?? undefined;
}

/** Docker or Podman, if its engine runs. */
export async function findContainerEngine(env: Environment): Promise<string | undefined> {
  for (const name of ['docker', 'podman']) {
    const program = await findDatabaseProgram([name], [], env);
    const options = { env, extendEnv: false, reject: false, timeout: ENGINE_ANSWER_MS };
    if (program && !(await execa(program, ['info'], options)).failed) return program;
  }
  return undefined;
}

export function notInstalled({ title, packages }: DatabaseServerKind): DefectError {
  const command = process.platform === 'darwin' ? `brew install ${packages.brew}` : `apt-get install ${packages.apt}`;
  const error = new DefectError(
    'start_failed',
    `The app needs ${title}, which is not installed, and no container engine runs.`,
    `Install it (\`${command}\`), or start Docker or Podman. Looksee runs a private copy, and never uses your data.`,
  );
  error.defect.class = 'env';
  return error;
}
