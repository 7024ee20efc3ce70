import type { EnvVariables } from '../../start/environment.ts';
import type { AppFolder, NamedText } from '../app-folder.ts';
import { captures } from '../folder.ts';
import { requirementsOf } from '../interpreter.ts';
import { ADDRESS, serveFiles, word } from '../shell.ts';
import { pythonStack } from './python.ts';

const ENTRIES = ['wsgi', 'asgi', 'app', 'main', 'server', 'run', 'application', 'api', 'index'];
const MANIFESTS = ['requirements.txt', 'pyproject.toml', 'Pipfile', 'setup.py'];
const MIGRATING = /^(?:init|create|setup)[-_]?(?:db|database|tables)$|^(?:db|database)[-_](?:init|create|setup)$/;
const SEEDING = /^(?:seed|forge|populate)(?:[-_]?(?:db|data))?$|^initial_data$/;

/** The files that may make the app: the usual names, any other in the folder itself, then those of its packages. */
async function entryFiles(app: AppFolder): Promise<NamedText[]> {
  const inPackages = ['*', 'src/*'].map((folder) => `${folder}/{__init__,app,main}.py`);
  const names = [
    ...ENTRIES.map((stem) => `${stem}.py`),
    ...(await app.files('*.py')),
    ...(await app.files(...inPackages)),
    ...(await app.files('{src,app}/*.py')),
  ];
  const folders = async (pattern: string) => (await app.files(pattern)).map((file) => file.split('/')[0]);
  const [apart, packages] = [await folders(`*/{${MANIFESTS}}`), await folders('*/__init__.py')];
  const isProject = await app.has(...MANIFESTS);
  // A folder with requirements of its own is an app of its own, as is one that nothing ties to this folder.
  const isOwn = ([folder = '', inside]: string[]) =>
    !inside || (!apart.includes(folder) && (isProject || packages.includes(folder) || folder === 'src'));
  return app.read([...new Set(names)].filter((name) => !/^(?:test|conftest)/.test(name) && isOwn(name.split('/'))));
}

/** How Python finds a file. An editable install would lead both sides to the user's own `src`. */
async function moduleOf(app: AppFolder, { name, text }: NamedText): Promise<{ module: string; env?: EnvVariables }> {
  const dotted = (file: string) => file.replace(/(?:\/__init__)?\.py$/, '').replaceAll('/', '.');
  const [folder, ...inside] = name.split('/');
  if (folder === 'src' && inside.length > 1 && !/\bsrc\./.test(text))
    return { module: dotted(inside.join('/')), env: { PYTHONPATH: 'src' } };
  // A script in a subfolder may import its neighbours by their bare names.
  const imported =
    inside.length > 0 ? captures(text, /^(?:from|import) (\w+)/gm).filter((each) => each !== folder) : [];
  const hasNeighbour = await app.has(...imported.flatMap((each) => [`${folder}/${each}.py`, `${folder}/${each}`]));
  return { module: dotted(name), env: hasNeighbour ? { PYTHONPATH: `.:${folder}` } : undefined };
}

/** Alembic, or the project's own scripts. */
async function scriptedDataSetup(app: AppFolder, python: string) {
  const scripts = await app.files('{,scripts/,app/}*.py');
  const script = (names: RegExp) => {
    const file = scripts.find((name) => names.test(name.replace(/^.*\/|\.py$/g, '')));
    return file && `${python} -m ${word(file.replace(/\.py$/, '').replace('/', '.'))}`;
  };
  const migrate = (await app.has('alembic.ini')) ? `${python} -m alembic upgrade head` : script(MIGRATING);
  return { migrate, seed: script(SEEDING) };
}

async function flaskEntry(app: AppFolder): Promise<{ module: string; env?: EnvVariables } | undefined> {
  const declared = /^(?:export +)?FLASK_APP *= *["']?([^\s"']+)/m.exec(await app.text('.flaskenv'))?.[1];
  const made = /^\w+ *(?::.*)?= *(?:\w+\.)?(?:Flask|create_app)\(|^def (?:create|make)_app\(/m;
  const files = (await entryFiles(app)).filter(({ text }) => made.test(text));
  // A script with an unusual name that imports nothing of the app beside it is a leftover, such as a first example.
  const folder = files
    .find(({ name }) => name.endsWith('/__init__.py'))
    ?.name.split('/')
    .at(-2);
  const isLeftover = ({ name, text }: NamedText) =>
    folder && !name.includes('/') && !ENTRIES.includes(name.replace(/\.py$/, '')) && !text.includes(folder);
  const file = files.find((one) => !isLeftover(one));
  const found = file && (await moduleOf(app, file));
  return declared ? { module: declared, env: found?.env } : found;
}

/** Flask-SQLAlchemy's tables, which many apps make only when they are run as a script. */
const CREATE_TABLES = `echo "found = app.extensions['sqlalchemy']; getattr(found, 'db', found).create_all()"`;

/** `flask run` skips what a script does before it serves, so that part is run by itself. */
async function mainBlock(app: AppFolder, python: string): Promise<string | undefined> {
  const prepares =
    /^if __name__ == ["']__main__["']:[\s\S]*?\b\w*(?:init|create|setup|seed)\w*\([\s\S]*\bapp(?:lication)?\.run\(/m;
  const file = await app.sourceWith(prepares, /^(?:\w+\/)?\w+\.py$/);
  const code = `import flask, runpy, sys; flask.Flask.run = lambda *_, **__: None; runpy.run_path(sys.argv.pop(), run_name='__main__')`;
  return file && `${python} -c "${code}" ${word(file.name)}`;
}

async function flaskDataSetup(app: AppFolder, python: string, flask: string) {
  const code = (await app.sources()).map(({ text }) => text).join('\n');
  const commands = [
    ...captures(code, /\.command\((?:name=)?["']([\w-]+)/g),
    ...captures(code, /\.command\(\)\s+(?:@.*\s+)*def (\w+)/g).map((name) => name.replaceAll('_', '-')),
  ];
  const command = (names: RegExp) => commands.filter((name) => names.test(name)).map((name) => `${flask} ${name}`)[0];
  const scripted = await scriptedDataSetup(app, python);
  const migrate = (await app.has('migrations/alembic.ini')) ? `${flask} db upgrade` : command(MIGRATING);
  const lastResort =
    (await mainBlock(app, python)) ?? (/\bflask_sqlalchemy\b/.test(code) && `${CREATE_TABLES} | ${flask} shell`);
  return { migrate: migrate ?? scripted.migrate ?? lastResort, seed: command(SEEDING) ?? scripted.seed };
}

export const flask = pythonStack({
  name: 'Flask',
  packages: ['flask'],
  usualPort: 5000,
  tool: /\bflask\b.* run\b|^(?:gunicorn|waitress-serve|uwsgi)\b|^python[\d.]* \S+\.py$/,
  async recognises(app) {
    if (!(await flaskEntry(app))) return false;
    // FastAPI and others have `create_app` too.
    const requirements = await requirementsOf(app.folder);
    return requirements.some((name) => name.startsWith('flask')) || Boolean(await app.sourceWith(/\bFlask\(/, /\.py$/));
  },
  async recipe(app, python) {
    const { module = 'app', env } = (await flaskEntry(app)) ?? {};
    const flask = `${python} -m flask --app ${word(module)}`;
    return { serve: `${flask} run ${ADDRESS} --no-reload`, env, dataSetup: await flaskDataSetup(app, python, flask) };
  },
});

async function fastApiEntry(app: AppFolder): Promise<{ target: string; env?: EnvVariables } | undefined> {
  for (const { name, text } of await entryFiles(app)) {
    if (!/\bFastAPI\b/.test(text)) continue;
    const instance = /^(\w+) *(?::.*)?= *(?:\w+\.)?(?:FastAPI|(?:create|get|make)_app\w*)\(/m.exec(text)?.[1];
    const factory = /^def ((?:create|get|make)_app\w*)\(\)/m.exec(text)?.[1];
    if (!instance && !factory) continue;
    const { module, env } = await moduleOf(app, { name, text });
    return { target: instance ? word(`${module}:${instance}`) : `--factory ${word(`${module}:${factory}`)}`, env };
  }
  return undefined;
}

export const fastApi = pythonStack({
  name: 'FastAPI',
  packages: ['uvicorn', 'fastapi'],
  usualPort: 8000,
  tool: /\b(?:uvicorn|gunicorn|hypercorn)\b|^fastapi\b|^python[\d.]* \S+\.py$/,
  recognises: async (app) => (await fastApiEntry(app)) !== undefined,
  async recipe(app, python) {
    const { target, env } = (await fastApiEntry(app)) ?? {};
    const hasPages = await app.sourceWith(/Jinja2Templates|StaticFiles|HTMLResponse|\.get\(\s*["']\/["']/, /\.py$/);
    return {
      serve: `${python} -m uvicorn ${target} ${ADDRESS}`,
      home: hasPages ? undefined : '/docs',
      env,
      dataSetup: await scriptedDataSetup(app, python),
    };
  },
});

export const mkDocs = pythonStack({
  name: 'MkDocs',
  pagesOnly: true,
  role: 'files',
  packages: ['mkdocs'],
  tool: /\bmkdocs\b/,
  recognises: (app) => app.has('mkdocs.yml', 'mkdocs.yaml'),
  recipe: async (_, python) => ({ build: `${python} -m mkdocs build --site-dir site`, serve: serveFiles('site') }),
});
