import path from 'node:path';
import { glob } from 'tinyglobby';
import type { Environment } from '../../core/context.ts';
import { DefectError } from '../../core/defect.ts';
import { swallow } from '../../host/debug-log.ts';
import { findOnPath, runProgram } from '../../host/programs.ts';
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
  return names.map((name) => findOnPath(name, searched)).find(Boolean);
}

/** Docker or Podman, if its engine runs. */
export async function findContainerEngine(env: Environment): Promise<string | undefined> {
  for (const name of ['docker', 'podman']) {
    const program = await findDatabaseProgram([name], [], env);
    if (program && (await runProgram(program, ['info'], { env, timeout: ENGINE_ANSWER_MS }).catch(swallow)))
      return program;
  }
  return undefined;
}

export function notInstalled({ title, packages }: DatabaseServerKind): DefectError {
  const command = process.platform === 'darwin' ? `brew install ${packages.brew}` : `apt-get install ${packages.apt}`;
  return new DefectError(
    'start_failed',
    `The app needs ${title}, which is not installed, and no container engine runs.`,
    `Install it (\`${command}\`), or start Docker or Podman. Looksee runs a private copy, and never uses your data.`,
    'env',
  );
}
