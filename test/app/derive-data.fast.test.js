import { describe, expect, test } from 'vitest';
import { derive, first, viteApp } from '../support/deriving.js';

const server = (names, scripts = {}, more = {}) => ({
  'package.json': {
    dependencies: Object.fromEntries(names.split(' ').map((name) => [name, '1'])),
    scripts: { start: 'node .', ...scripts },
    ...more,
  },
});
const exec = (command) => `npx --no-install ${command}`;

describe('variables', () => {
  test('each that leads to a database leads to one of Looksee, whether a file or the code names it', async () => {
    const { databases, env } = await first({
      ...server('pg ioredis'),
      '.env': '\ufeffWAREHOUSE="postgres://ann:pw@db.corp.test/real"\r\nFIREBASE_DATABASE_URL=https://a.test\r\n',
      'db.js':
        'const { DB_HOST, DB_PASS } = process.env; connect(process.env["CACHE_REDIS_URL"], process.env.SMTP_HOST)',
    });
    expect(databases).toEqual([{ kind: 'postgres' }, { kind: 'redis' }]);
    expect(env).toEqual({
      HOST: '127.0.0.1',
      WAREHOUSE: '${POSTGRES_URL}',
      DB_HOST: '${POSTGRES_HOST}',
      DB_PASS: '${POSTGRES_PASSWORD}',
      CACHE_REDIS_URL: '${REDIS_URL}',
    });
  });

  test('an address keeps the driver that it names', async () => {
    const { env } = await first({
      'main.py': 'app = FastAPI()',
      '.env.sample': 'DSN=postgresql+asyncpg://localhost/x',
    });
    expect(env.DSN).toMatch(/^postgresql\+asyncpg:\/\/\$\{POSTGRES_USER\}/);
  });

  test("a secret of the app's own is made up, and one for another service is not", async () => {
    const { env } = await first({
      ...server('express'),
      'a.js': 'process.env.JWT_SECRET, process.env.STRIPE_SECRET_KEY',
    });
    expect(Object.keys(env)).toEqual(['HOST', 'JWT_SECRET']);
  });

  test('settings files come from their examples, but not those for production', async () => {
    const examples = [
      '.env.local.example',
      'example.env',
      '.env.production.example',
      'inc/config.sample.php',
      'inc/db.php.dist',
      'inc/db.php',
    ];
    const { settingsFiles } = await first({
      'index.php': '',
      ...Object.fromEntries(examples.map((name) => [name, ''])),
    });
    expect(settingsFiles).toEqual({
      '.env.local': '.env.local.example',
      '.env': 'example.env',
      'inc/config.php': 'inc/config.sample.php',
    });
  });
});

describe('migrations and seeds', () => {
  test.each([
    [
      'Prisma',
      {
        ...server('prisma', { 'db:migrate': 'prisma migrate dev' }, { prisma: { seed: 'tsx seed.ts' } }),
        'prisma/schema.prisma': 'datasource db {\n provider = "sqlite"\n url = env("DATABASE_URL")\n}',
        'prisma/migrations/1_init/migration.sql': '',
      },
      {
        databases: [{ kind: 'sqlite' }],
        migrate: [exec('prisma migrate deploy'), exec('prisma generate')],
        seed: [exec('prisma db seed')],
        env: { DATABASE_URL: '${SQLITE_URL}' },
      },
    ],
    [
      'Drizzle',
      { ...server('drizzle-kit mysql2'), 'drizzle.config.ts': "({ dialect: 'mysql' })" },
      { databases: [{ kind: 'mysql' }], migrate: [exec('drizzle-kit push --force')] },
    ],
    [
      'Knex, whose configuration chooses among its drivers',
      {
        ...server('knex sqlite3 pg'),
        'knexfile.js': "({ client: 'pg', connection: 'postgres://ann@localhost/shop' })",
        'migrations/1.js': '',
        'seeds/1.js': '',
      },
      {
        databases: [{ kind: 'postgres', database: 'shop', user: 'ann' }],
        migrate: [exec('knex migrate:latest')],
        seed: [exec('knex seed:run')],
      },
    ],
    [
      'Sequelize',
      {
        ...server('sequelize-cli mysql2'),
        'config/config.json': { development: { database: 'shop_dev', host: '127.0.0.1' } },
        'migrations/1.js': '',
      },
      { databases: [{ kind: 'mysql', database: 'shop_dev' }], migrate: [exec('sequelize-cli db:migrate')] },
    ],
    [
      'plain scripts',
      server('mongoose', { 'db:init': 'node init.js', seed: 'node seed.js' }),
      { migrate: ['npm run db:init'], seed: ['npm run seed'] },
    ],
    [
      'a script that is run by hand, with an address',
      {
        ...server('mongoose'),
        'db/populatedb.js': 'await mongoose.connect(process.argv[2]); mongoose.connection.close()',
      },
      { seed: ['node db/populatedb.js ${MONGODB_URL}'] },
    ],
    [
      'a SQLite file that is made from a schema',
      { ...server('sqlite3'), 'db.js': "open('./shop.db')", 'schema.sql': 'CREATE TABLE a (b int)' },
      { migrate: ['sqlite3 shop.db < schema.sql'] },
    ],
    [
      'Django, with a cache',
      {
        'manage.py': 'django',
        'requirements.txt': 'redis',
        'shop/settings.py': "'django.db.backends.mysql', 'redis://localhost'",
      },
      { databases: [{ kind: 'mysql' }, { kind: 'redis' }] },
    ],
    [
      'Django, with a command for a demo and styles that a script builds',
      {
        'manage.py': 'django',
        'shop/settings.py': "'django.db.backends.sqlite3'",
        'shop/management/commands/seed_demo.py': '',
        'package.json': { scripts: { 'build:css': 'tailwindcss' }, devDependencies: { tailwindcss: '4' } },
      },
      { seed: [expect.stringMatching(/manage\.py seed_demo$/)], build: ['npm run build:css'] },
    ],
    [
      'Alembic',
      { 'main.py': 'app = FastAPI()', 'requirements.txt': 'psycopg2-binary', 'alembic.ini': '' },
      { databases: [{ kind: 'postgres' }], migrate: ['.venv/bin/python -m alembic upgrade head'] },
    ],
    [
      'Laravel, which has variables for Redis without using it',
      { artisan: '', '.env.example': 'DB_CONNECTION=mysql\nREDIS_HOST=127.0.0.1', 'database/seeders/A.php': '' },
      {
        databases: [{ kind: 'mysql' }],
        migrate: ['php artisan migrate --force'],
        seed: ['php artisan db:seed --force'],
        env: { DB_PORT: '${MYSQL_PORT}' },
      },
    ],
    [
      'SQL files: tables before rows, and one dump of each table',
      {
        'index.php': "<?php new PDO('mysql:host=localhost;dbname=shop');",
        'sql/rows.sql': 'INSERT INTO a VALUES (1)',
        'sql/tables.sql': 'CREATE TABLE a (b int)',
        'sql/z.sql': 'CREATE TABLE `a` (b int)',
        'sql/drop.sql': 'ALTER TABLE a',
      },
      { databases: [{ kind: 'mysql', database: 'shop', load: ['sql/tables.sql', 'sql/rows.sql'] }] },
    ],
  ])('%s', async (_, files, expected) => {
    expect(await first(files)).toMatchObject(expected);
  });

  test('what the app runs by itself is not run again, and a front end alone has no database', async () => {
    const runbook = await first({
      ...server('pg'),
      'index.js': "require('./seed'); run(read('schema.sql'))",
      'seed.js': '',
      'schema.sql': 'CREATE TABLE a (b int)',
    });
    expect([runbook.databases, runbook.seed]).toEqual([[{ kind: 'postgres' }], undefined]);
    expect((await first(viteApp('.', { dependencies: { pg: '8' } }))).databases).toBeUndefined();
  });

  test('a compose file gives the database, its names and its first data', async () => {
    const [{ runbook, remarks }] = await derive({
      ...server('pg mysql2'),
      'start/a.sql': '',
      'compose.yaml': `services:
        db:
          image: docker.io/library/mariadb:11
          environment: ["MARIADB_DATABASE=\${NAME:-shop}"]
          volumes: ["./start:/docker-entrypoint-initdb.d"]
        search: { image: elasticsearch }`,
    });
    expect(runbook.databases).toEqual([{ kind: 'mysql', database: 'shop', load: ['start/a.sql'] }]);
    expect(remarks).toEqual(['Not started from compose.yaml: search.']);
  });
});

describe('data that may be real', () => {
  const seeding = { seed: 'node seed.js' };

  test.each([
    ["connect('mongodb+srv://ann:pw@cluster0.corp.test/shop')", 'mongoose'],
    ["new Pool({ host: 'db.corp.test',\n database: 'shop' })", 'pg'],
  ])('an address on another machine, fixed in the source, is never seeded: %s', async (code, driver) => {
    const [{ runbook, remarks }] = await derive({ ...server(driver, seeding), 'db.js': code });
    expect([runbook.databases, runbook.seed]).toEqual([undefined, undefined]);
    expect(remarks).toEqual([expect.stringContaining('db.js fixes the address')]);
  });

  test("a variable's default is no fixed address", async () => {
    const code = "connect(process.env.DB_URI ||\n  'mongodb+srv://ann:pw@cluster0.corp.test/shop')";
    expect(await first({ ...server('mongoose', seeding), 'db.js': code })).toMatchObject({
      seed: ['npm run seed'],
      env: { DB_URI: '${MONGODB_URL}' },
    });
  });

  test.each([
    ['for no known database', server('firebase-admin', seeding)],
    ['that would never end', { ...server('mongoose', seeding), 'seed.js': 'mongoose.connect(address)' }],
    ['through a client with an address of its own', server('pg', { seed: 'psql -h db.corp.test -f rows.txt' })],
  ])('a seed %s is not run', async (_, files) => {
    const [{ runbook, remarks }] = await derive(files);
    expect([runbook.seed, remarks]).toEqual([undefined, [expect.stringContaining('is not run')]]);
  });
});
