import path from 'node:path';
import { z } from 'zod';
import type { AppFolder } from '../app-folder.ts';
import { kindNamed } from '../data/kinds.ts';
import { databaseAddress, ownVariable } from '../data/variables.ts';
import { readJsonFile } from '../folder.ts';
import { settingsOf } from '../settings-files.ts';
import { LOOPBACK, PHP_ROUTER_VARIABLE, word } from '../shell.ts';
import type { DatabaseKind, Recipe, Stack, StartMethod } from '../stack.ts';
import { withNodeAssets } from './node.ts';

const USUAL_ROOTS = ['public', 'public_html', 'web', 'www', 'htdocs', 'webroot', '.', 'src', 'app', 'html'];
const packages = z.record(z.string(), z.unknown()).catch({});
const composerSchema = z.object({ require: packages, 'require-dev': packages, autoload: z.unknown().optional() });

const composerOf = async (app: AppFolder) =>
  composerSchema.safeParse(await readJsonFile(app.folder, 'composer.json')).data;

async function composerInstall(app: AppFolder): Promise<string | undefined> {
  const composer = await composerOf(app);
  if (!composer || (await app.has('vendor/autoload.php'))) return undefined;
  // A name without a slash is PHP itself, or one of its extensions.
  if (Object.keys(composer.require).some((name) => name.includes('/'))) return 'composer install --no-interaction';
  return composer.autoload ? 'composer dump-autoload --no-dev --no-interaction' : undefined;
}

/** Without the `E`, `$_ENV` is empty. */
const builtInServer = (root: string): string => `php -d variables_order=EGPCS -S ${LOOPBACK}:\${PORT} -t ${word(root)}`;

async function phpMethods(app: AppFolder, serve: string, more: Partial<Recipe>): Promise<StartMethod[]> {
  const install = await composerInstall(app);
  return [await withNodeAssets(app, { kind: 'development', how: "PHP's own server", install, serve, ...more })];
}

const PHP = { language: 'php', role: 'server', program: 'php', usualPort: 8000 } as const;

async function laravelKinds(app: AppFolder): Promise<DatabaseKind[]> {
  const settings = await settingsOf(app);
  const usual = /env\(\s*'DB_CONNECTION',\s*'(\w+)/.exec(await app.text('config/database.php'))?.[1];
  const usesRedis = Object.entries(settings).some(
    ([name, value]) => /_(?:DRIVER|STORE|CONNECTION)$/.test(name) && value === 'redis',
  );
  return [kindNamed(settings.DB_CONNECTION ?? usual) ?? 'sqlite', ...(usesRedis ? (['redis'] as const) : [])];
}

export const laravel: Stack = {
  ...PHP,
  name: 'Laravel',
  tool: /\bartisan serve|heroku-php/,
  recognises: (app) => app.has('artisan'),
  methods: async (app) =>
    // Without `--no-reload` it withholds most variables from the server, which would then read the database from `.env`.
    phpMethods(app, `php artisan serve --host ${LOOPBACK} --port \${PORT} --no-reload`, {
      env: { MAIL_MAILER: 'log' },
      dataSetup: {
        kinds: await laravelKinds(app),
        variables: (kind) => ({
          DB_CONNECTION: kind === 'postgres' ? 'pgsql' : kind,
          // Laravel reads "null" as no value.
          DB_URL: 'null',
          DATABASE_URL: 'null',
          DB_DATABASE: ownVariable(kind, kind === 'sqlite' ? 'PATH' : 'DATABASE'),
          ...(kind !== 'sqlite' && {
            DB_HOST: ownVariable(kind, 'HOST'),
            DB_PORT: ownVariable(kind, 'PORT'),
            DB_USERNAME: ownVariable(kind, 'USER'),
            DB_PASSWORD: ownVariable(kind, 'PASSWORD'),
          }),
        }),
        migrate: 'php artisan migrate --force',
        seed: (await app.has('database/seeders', 'database/seeds')) && 'php artisan db:seed --force',
      },
    }),
};

export const symfony: Stack = {
  ...PHP,
  name: 'Symfony',
  tool: /^symfony serve|heroku-php/,
  recognises: async (app) => (await app.has('bin/console')) && (await app.has('public/index.php')),
  async methods(app) {
    const composer = await composerOf(app);
    const has = (name: string) => name in { ...composer?.require, ...composer?.['require-dev'] };
    const run = (command: string) => `php bin/console ${command} --no-interaction`;
    const hasMigrations = (await app.files('{migrations,src/Migrations}/*.php')).length > 0;
    const migrate = run(hasMigrations ? 'doctrine:migrations:migrate' : 'doctrine:schema:update --force');
    return phpMethods(app, builtInServer('public'), {
      build: [
        has('symfonycasts/sass-bundle') && run('sass:build'),
        has('symfonycasts/tailwind-bundle') && run('tailwind:build'),
        // PHP's server does not hand a missing file's address to the app.
        has('symfony/asset-mapper') && run('asset-map:compile'),
      ],
      dataSetup: {
        variables: (kind) => ({ DATABASE_URL: databaseAddress(kind, 'php') }),
        migrate: has('doctrine/doctrine-bundle') && migrate,
        seed: has('doctrine/doctrine-fixtures-bundle') && run('doctrine:fixtures:load'),
      },
    });
  },
};

/** The page to start at: an `index.php`, else the largest script that writes a whole page. */
async function firstPage(app: AppFolder): Promise<string | undefined> {
  const index = await app.first(...USUAL_ROOTS.map((root) => `${root}/index.php`));
  if (index) return index;
  const scripts = await app.read(await app.files('*.php'));
  if (scripts.length > 0 && (await app.has('index.html'))) return 'index.html';
  const pages = scripts.filter(({ text }) => /<(?:html|!doctype|body)/i.test(text));
  return pages.sort((one, other) => other.text.length - one.text.length)[0]?.name;
}

export const plainPhp: Stack = {
  ...PHP,
  name: 'PHP',
  tool: /^php .*-S\b|heroku-php/,
  recognises: async (app) => (await firstPage(app)) !== undefined,
  async methods(app) {
    const { dir, base } = path.posix.parse((await firstPage(app)) ?? '');
    const rewrites = /^\s*RewriteRule\b/im.test(await app.text(path.join(dir, '.htaccess')));
    const router = rewrites ? ` "\${${PHP_ROUTER_VARIABLE}}"` : '';
    const home = base.startsWith('index.') ? undefined : `/${encodeURIComponent(base)}`;
    return phpMethods(app, builtInServer(dir || '.') + router, { home });
  },
};
