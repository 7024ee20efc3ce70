import type { AppFolder } from '../app-folder.ts';
import { findInterpreter, requirementsFile, requirementsOf } from '../interpreter.ts';
import { findProgram } from '../programs.ts';
import { PYTHON_VARIABLE } from '../shell.ts';
import type { Recipe, Stack, StackTraits, StartMethod } from '../stack.ts';
import { withNodeAssets } from './node.ts';

interface PythonFramework extends StackTraits {
  /** The packages without which it cannot run; the one that is started comes first. */
  packages: string[];
  /** `python` is the interpreter, as a word of a command. */
  recipe(app: AppFolder, python: string): Promise<Omit<Recipe, 'kind' | 'how' | 'install'>>;
}

/** The interpreter as the commands of a start method spell it. */
export const pythonOf = (kind: StartMethod['kind']): string =>
  kind === 'virtualenv' ? '.venv/bin/python' : `"\${${PYTHON_VARIABLE}}"`;

/** The command that makes `.venv` and fills it. */
async function virtualenvInstall(app: AppFolder, packages: string[]): Promise<string> {
  const managedBy = async (tool: string, lockfile: string) =>
    (await app.has(lockfile)) && (await findProgram(tool, app.project.env));
  if (await managedBy('uv', 'uv.lock')) return 'uv sync --frozen --no-install-project';
  if (await managedBy('poetry', 'poetry.lock')) return 'POETRY_VIRTUALENVS_IN_PROJECT=1 poetry install --no-root';
  if (await managedBy('pipenv', 'Pipfile.lock')) return 'PIPENV_VENV_IN_PROJECT=1 pipenv sync';
  const [file, declared] = [await requirementsFile(app.folder), await requirementsOf(app.folder)];
  const unnamed = packages.filter((name) => !declared.includes(name));
  const wanted = [...(file ? [`-r ${file}`] : declared), ...unnamed].join(' ');
  return `python3 -m venv .venv && .venv/bin/python -m pip install ${wanted}`;
}

export function pythonStack({ recipe, packages, role = 'server', ...traits }: PythonFramework): Stack {
  async function methods(app: AppFolder): Promise<StartMethod[]> {
    const method = async (kind: StartMethod['kind'], how: string, install?: string) =>
      withNodeAssets(app, { kind, how, install, ...(await recipe(app, pythonOf(kind))) });
    const fresh = await method('virtualenv', 'a new virtual environment', await virtualenvInstall(app, packages));
    const interpreter = await findInterpreter(app, packages[0], app.project.env);
    if (!interpreter) return [fresh];
    const lacks = interpreter.missing.slice(0, 3).join(', ');
    const state = lacks ? `lacks ${lacks}` : 'has its packages';
    const present = await method('interpreter', `an installed Python that ${state}`);
    return lacks ? [fresh, present] : [present, fresh];
  }
  return { ...traits, role, language: 'python', methods };
}
