import { execFile } from 'node:child_process';
import path from 'node:path';
import { promisify } from 'node:util';
import which from 'which';
import type { Environment } from '../../core/context.ts';
import { exists } from '../../host/files.ts';
import { firstPresent, textOf, upToRepository } from './folder.ts';
import { PYTHON_VARIABLE } from './shell.ts';

export interface Interpreter {
  program: string;
  version: string;
  /** The requirements that it lacks. */
  missing: string[];
}

const PROBE_LIMIT_MS = 20_000;
const IN_VIRTUALENV = process.platform === 'win32' ? 'Scripts/python.exe' : 'bin/python';
/** What a deployment or a test needs, and the framework's own server does not. */
const NOT_IMPORTED = /^(?:python|gunicorn|uwsgi|waitress|pytest.*|coverage|black|ruff|flake8|mypy|pip|wheel)$/;
const PROBE = `
import re, sys
from importlib.metadata import distributions
have = {re.sub(r"[-_.]+", "-", each.metadata["Name"] or "").lower() for each in distributions()}
print(sys.version.split()[0], *[name for name in sys.argv[1:] if name not in have])
`;

const captures = (text: string, pattern: RegExp): string[] =>
  [...text.matchAll(pattern)].map(([, found = '']) => found);

/** The names of the packages that a Python project declares, but for those that only some platforms need. */
export async function requirementsOf(folder: string): Promise<string[]> {
  const toml = `${await textOf(folder, 'pyproject.toml')}\n${await textOf(folder, 'Pipfile')}`;
  const list = /^dependencies\s*=\s*\[((?:"[^"]*"|'[^']*'|#.*|[\s,])*)\]/m.exec(toml)?.[1] ?? '';
  const table = /^\[(?:tool\.poetry\.dependencies|packages)\]\s*$((?:\s*^[^[\r\n].*)*)/m.exec(toml)?.[1] ?? '';
  const names = [
    ...captures(await textOf(folder, 'requirements.txt'), /^([a-z\d][\w.-]*)(?:[\s[<>=!~][^;\n]*?)??\r?$/gim),
    ...captures(list, /(?:^|,)\s*["']([a-z\d][\w.-]*)[^"';]*["']/gim),
    ...captures(table, /^"?([a-z\d][\w.-]*)"?\s*=/gim),
  ].map((name) => name.replace(/[-_.]+/g, '-').toLowerCase());
  return [...new Set(names)].filter((name) => !NOT_IMPORTED.test(name));
}

async function outputOf(program: string, args: string[], cwd: string, env: Environment): Promise<string | undefined> {
  const answer = promisify(execFile)(program, args, { cwd, env, timeout: PROBE_LIMIT_MS });
  // A program that is missing or broken is simply not the one to use.
  return (await answer.catch(() => undefined))?.stdout.trim();
}

/** The one that the user names, the project's own environments, the active one, then every Python on PATH. */
async function* programsFor(home: string, env: Environment): AsyncGenerator<string> {
  if (env[PYTHON_VARIABLE]) yield env[PYTHON_VARIABLE];
  const own = (await upToRepository(home)).flatMap((folder) =>
    ['.venv', 'venv', 'env'].map((name) => path.join(folder, name)),
  );
  const [poetry, pipenv] = await Promise.all([
    (await firstPresent(home, ['poetry.lock'])) && outputOf('poetry', ['env', 'info', '--path'], home, env),
    (await firstPresent(home, ['Pipfile'])) && outputOf('pipenv', ['--venv'], home, env),
  ]);
  for (const folder of [...own, poetry, pipenv, env.VIRTUAL_ENV, env.CONDA_PREFIX]) {
    if (folder && (await exists(path.join(folder, IN_VIRTUALENV)))) yield path.join(folder, IN_VIRTUALENV);
  }
  for (const name of ['python3', 'python']) {
    yield* (await which(name, { all: true, nothrow: true, path: env.PATH || path.delimiter })) ?? [];
  }
}

/**
 * The first Python that has the framework and all that `folder` requires, else the one with the framework that lacks
 * least. `home` is that folder in the user's own tree, since a checkout holds no virtual environment.
 */
export async function findInterpreter(
  { folder, home }: { folder: string; home: string },
  framework: string | undefined,
  env: Environment,
): Promise<Interpreter | undefined> {
  const needs = [...new Set([framework ?? [], await requirementsOf(folder)].flat())];
  const cwd = (await exists(home)) ? home : folder;
  let best: Interpreter | undefined;
  for await (const program of programsFor(cwd, env)) {
    const [version, ...missing] = (await outputOf(program, ['-c', PROBE, ...needs], cwd, env))?.split(' ') ?? [];
    if (!version || missing.some((name) => name === framework)) continue;
    if (missing.length === 0) return { program, version, missing };
    if (!best || missing.length < best.missing.length) best = { program, version, missing };
  }
  return best;
}
