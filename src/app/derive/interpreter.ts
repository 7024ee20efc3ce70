import path from 'node:path';
import { z } from 'zod';
import type { Environment } from '../../core/context.ts';
import { exists } from '../../host/files.ts';
import { captures, firstPresent, readTextFile, readTomlFile, upToRepository } from './folder.ts';
import { findPrograms, outputOf } from './programs.ts';
import { PYTHON_VARIABLE } from './shell.ts';

export interface Interpreter {
  program: string;
  version: string;
  /** The requirements that it lacks. */
  missing: string[];
}

const IN_VIRTUALENV = process.platform === 'win32' ? 'Scripts/python.exe' : 'bin/python';
/** What a deployment or a test needs, and the framework's own server does not. */
const NOT_IMPORTED = /^(?:python|gunicorn|uwsgi|waitress|pytest.*|coverage|black|ruff|flake8|mypy|pip|wheel)$/;
/** It drops the current folder from its path, or a project's own `email.py` would be imported, and so run. */
const PROBE = `
import sys
sys.path[:] = [each for each in sys.path if each]
import re
from importlib.metadata import distributions
plain = lambda name: re.sub(r"-binary$", "", re.sub(r"[-_.]+", "-", name or "").lower())
have = {plain(each.metadata["Name"]) for each in distributions()}
print(sys.version.split()[0], *[name for name in sys.argv[1:] if plain(name) not in have])
`;

const table = z.record(z.string(), z.unknown()).optional();
const pyproject = z.object({
  project: z.object({ dependencies: z.array(z.string()).optional() }).optional(),
  tool: z.object({ poetry: z.object({ dependencies: table }).optional() }).optional(),
});
const pipfile = z.object({ packages: table });

/** Where a project's requirements usually are; those for development come first where they are split. */
const REQUIREMENTS_FILES = [
  'requirements.txt',
  ...['local', 'dev', 'development', 'base'].map((name) => `requirements/${name}.txt`),
  'docs/requirements.txt',
];

/** `django-admin startproject` puts a project one folder below its repository, and so below its requirements. */
export async function requirementsFile(folder: string): Promise<string | undefined> {
  const isNested = (await firstPresent(folder, ['manage.py'])) && (await upToRepository(folder)).length > 1;
  return firstPresent(folder, [...REQUIREMENTS_FILES, ...(isNested ? ['../requirements.txt'] : [])]);
}

async function requirementLines(folder: string, name: string, seen: string[] = []): Promise<string[]> {
  if (seen.includes(name)) return [];
  const text = await readTextFile(folder, name);
  const included = captures(text, /^-r\s*(\S+)/gm).map((file) =>
    requirementLines(folder, path.join(path.dirname(name), file), [...seen, name]),
  );
  return [...text.split(/\r?\n/), ...(await Promise.all(included)).flat()];
}

/** The names of the packages that a Python project declares, but for those that only some platforms need. */
export async function requirementsOf(folder: string): Promise<string[]> {
  const { project, tool } = pyproject.safeParse(await readTomlFile(folder, 'pyproject.toml')).data ?? {};
  const file = await requirementsFile(folder);
  const declared = [
    ...(project?.dependencies ?? []),
    ...Object.keys(tool?.poetry?.dependencies ?? {}),
    ...Object.keys(pipfile.safeParse(await readTomlFile(folder, 'Pipfile')).data?.packages ?? {}),
  ];
  const isForDocsOnly = file?.startsWith('docs/') && !(await firstPresent(folder, ['mkdocs.yml']));
  const lines = [...(file && !isForDocsOnly ? await requirementLines(folder, file) : []), ...declared];
  const names = lines
    .flatMap((line) => /^([a-z\d][\w.-]*)(?:[\s[<>=!~][^;]*)?$/i.exec(line)?.[1] ?? [])
    .map((name) => name.replace(/[-_.]+/g, '-').toLowerCase());
  return [...new Set(names)].filter((name) => !NOT_IMPORTED.test(name));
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
  for (const name of ['python3', 'python']) yield* await findPrograms(name, env);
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
