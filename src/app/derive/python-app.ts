import path from 'node:path';
import type { Environment } from '../../core/context.ts';
import type { Runbook } from '../../core/runbook.ts';
import type { App, Candidate } from './candidate.ts';
import { firstPresent, subfolders, textOf, wayTo } from './folder.ts';
import { findInterpreter, requirementsOf } from './interpreter.ts';
import { findProgram } from './package-manager.ts';
import { LOOPBACK, PYTHON_VARIABLE, word } from './shell.ts';

interface PythonFramework {
  name: 'Django' | 'Flask';
  /** The arguments for Python. */
  serve: string;
  seed?: string;
  env?: Record<string, string>;
}

const FLASK_FILES = ['wsgi.py', 'app.py', 'main.py', 'server.py', 'run.py', 'application.py'];
const FLASK_APP = /\bFlask\(|\bcreate_app\(/;

async function django(folder: string): Promise<PythonFramework | undefined> {
  const manage = await textOf(folder, 'manage.py');
  if (!/django/i.test(manage)) return undefined;
  const module = /DJANGO_SETTINGS_MODULE["']\s*,\s*["']([\w.]+)/.exec(manage)?.[1] ?? 'settings';
  const settings = await textOf(folder, `${module.replaceAll('.', '/')}.py`);
  // Any other database may hold real data, which a guess must not migrate.
  const hasOwnDatabase =
    /BASE_DIR.*\.sqlite3/.test(settings) && !/DATABASE_URL|backends\.(?!sqlite3)\w+["']/.test(settings);
  return {
    name: 'Django',
    serve: `manage.py runserver ${LOOPBACK}:\${PORT} --noreload`,
    seed: hasOwnDatabase ? 'manage.py migrate --noinput' : undefined,
  };
}

async function flaskModule(folder: string): Promise<string | undefined> {
  const packages = (await subfolders(folder)).filter((name) => !/^tests?$/.test(name));
  for (const file of [...FLASK_FILES, ...packages.flatMap((name) => [`${name}/__init__.py`, `${name}/app.py`])]) {
    if (file === 'src/app.py' || !FLASK_APP.test(await textOf(folder, file))) continue;
    return file.replace(/(?:\/__init__)?\.py$/, '').replace('/', '.');
  }
  return undefined;
}

async function flask(folder: string): Promise<PythonFramework | undefined> {
  const declared = /^(?:export +)?FLASK_APP *= *["']?([^\s"']+)/m.exec(await textOf(folder, '.flaskenv'))?.[1];
  const inSource = await flaskModule(path.join(folder, 'src'));
  const module = declared ?? (await flaskModule(folder)) ?? inSource;
  if (!module) return undefined;
  // FastAPI and others have `create_app` too.
  const requirements = await requirementsOf(folder);
  if (requirements.length > 0 && !requirements.some((name) => name.startsWith('flask'))) return undefined;
  return {
    name: 'Flask',
    serve: `-m flask --app ${word(module)} run --host ${LOOPBACK} --port \${PORT} --no-reload`,
    // An editable install would lead both sides to the user's own files.
    env: inSource ? { PYTHONPATH: 'src' } : undefined,
  };
}

/** The command that makes `.venv` and fills it. */
async function virtualenvInstall(folder: string, framework: string, env: Environment): Promise<string> {
  const managedBy = async (tool: string, lockfile: string) =>
    (await firstPresent(folder, [lockfile])) && (await findProgram(tool, env));
  if (await managedBy('uv', 'uv.lock')) return 'uv sync --frozen --no-install-project';
  if (await managedBy('poetry', 'poetry.lock')) return 'POETRY_VIRTUALENVS_IN_PROJECT=1 poetry install --no-root';
  if (await managedBy('pipenv', 'Pipfile.lock')) return 'PIPENV_VENV_IN_PROJECT=1 pipenv sync';
  const wanted = (await firstPresent(folder, ['requirements.txt']))
    ? '-r requirements.txt'
    : [...new Set([framework, ...(await requirementsOf(folder))])].join(' ');
  return `python3 -m venv .venv && .venv/bin/python -m pip install ${wanted}`;
}

/** The Django or Flask app in `folder`, if there is one. `home` is the project's folder in the user's own tree. */
export async function pythonApp(
  folder: string,
  project: string,
  env: Environment,
  home: string,
): Promise<App | undefined> {
  const framework = (await django(folder)) ?? (await flask(folder));
  if (!framework) return undefined;
  const cwd = wayTo(project, folder);
  const runbookFor = (python: string, install?: string): Runbook => ({
    cwd,
    install,
    seed: framework.seed && `${python} ${framework.seed}`,
    serve: { cmd: `${python} ${framework.serve}` },
    env: framework.env,
  });
  const about = `${framework.name} app${cwd ? ` in ${cwd}` : ''}`;

  async function candidates(name: string): Promise<Candidate[]> {
    const fresh: Candidate = {
      kind: 'virtualenv',
      runbook: runbookFor('.venv/bin/python', await virtualenvInstall(folder, name, env)),
      reason: `${about}: a new virtual environment`,
    };
    const interpreter = await findInterpreter({ folder, home: path.join(home, cwd ?? '') }, name, env);
    if (!interpreter) return [fresh];
    const lacks = interpreter.missing.slice(0, 3).join(', ');
    const present: Candidate = {
      kind: 'interpreter',
      runbook: runbookFor(`"\${${PYTHON_VARIABLE}}"`),
      reason: `${about}: an installed Python that ${lacks ? `lacks ${lacks}` : 'has its packages'}`,
    };
    return lacks ? [fresh, present] : [present, fresh];
  }
  return {
    name: path.basename(folder),
    folder,
    role: 'server',
    candidates: () => candidates(framework.name.toLowerCase()),
  };
}
