import type { AppFolder } from '../app-folder.ts';
import { kindNamed } from '../data/kinds.ts';
import { ownVariable } from '../data/variables.ts';
import { captures } from '../folder.ts';
import { DJANGO_VARIABLE, LOOPBACK, word } from '../shell.ts';
import type { DatabaseKind } from '../stack.ts';
import { pythonStack } from './python.ts';

const SEED_COMMAND =
  /^(?:seed|populate|(?:seed|populate|create|load|generate)_?(?:demo|sample|fake|dummy|initial))(?:_?(?:db|data|database))?$/;

/** Of several engines, SQLite is the one for development, unless the models need PostgreSQL. */
function engineOf(settings: string): DatabaseKind | undefined {
  const named = captures(settings, /(?:\.backends\.|["'](?=\w+:\/\/))(postg|mysql|sqlite)/g);
  const kinds = named.map((name) => kindNamed(name.replace('postg', 'postgres')));
  if (settings.includes('django.contrib.postgres')) return 'postgres';
  return kinds.includes('sqlite') ? 'sqlite' : kinds[0];
}

async function seedArguments(app: AppFolder): Promise<string | undefined> {
  const commands = (await app.files('**/management/commands/*.py')).map((file) => /(\w+)\.py$/.exec(file)?.[1] ?? '');
  const fixtures = await app.files('**/fixtures/*.json');
  const loading = fixtures.length > 0 ? `loaddata ${fixtures.map(word).join(' ')}` : undefined;
  return commands.find((name) => SEED_COMMAND.test(name)) ?? loading;
}

export const django = pythonStack({
  name: 'Django',
  packages: ['django'],
  usualPort: 8000,
  tool: /manage\.py runserver|^(?:gunicorn|daphne|uvicorn|waitress-serve|uwsgi)\b/,
  recognises: async (app) => /django/i.test(await app.text('manage.py')),
  async recipe(app, python) {
    const files = (await app.sources()).filter(({ name }) => /settings/.test(name));
    const settings = files.map(({ text }) => text).join('\n');
    // Its settings are code, so the shim puts Looksee's database and host into them once they are read.
    const manage = `${python} "\${${DJANGO_VARIABLE}}" manage.py`;
    const servesFiles = settings.includes('django.contrib.staticfiles');
    const [engine, seed] = [engineOf(settings), await seedArguments(app)];
    // Where a project keeps its migrations, a missing one is a fault that must show.
    const migrations = await app.files('**/migrations/*.py');
    const keepsNone = migrations.length > 0 && migrations.every((file) => file.endsWith('__init__.py'));
    return {
      serve: `${manage} runserver ${LOOPBACK}:\${PORT} --noreload${servesFiles ? ' --insecure' : ''}`,
      dataSetup: {
        kinds: engine && [engine],
        orElse: 'sqlite',
        variables: (kind) => ({ LOOKSEE_DJANGO_DATABASE: ownVariable(kind, 'URL') }),
        overrulesSource: true,
        migrate: [keepsNone && `${manage} makemigrations --noinput`, `${manage} migrate --noinput --run-syncdb`],
        seed: seed && `${manage} ${seed}`,
      },
    };
  },
});
