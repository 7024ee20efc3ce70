import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { SERVER_KINDS } from '../../src/app/databases/kinds.ts';
import { findDatabaseProgram } from '../../src/app/databases/program.ts';
import { makeContext } from '../support/context.js';
import { read } from '../support/files.js';
import { makeProject } from '../support/project.js';
import { makeRepository, SERVE, serverOf, startHead } from '../support/starting.js';

const start = (files, runbook, env) =>
  startHead(makeContext(makeRepository(files), env), runbook, { restorable: true });
const restore = async ({ app }) =>
  expect([await app.servers.restore(), await app.servers.resume()]).toEqual([true, undefined]);

/** A server that runs the shell command in the request's body. */
const SHELL = {
  'server.js': `require('node:http').createServer(async (request, response) => {
    const command = await require('node:stream/consumers').text(request);
    require('node:child_process').exec(command || 'true', (_, out, errors) => response.end((out + errors).trim()));
  }).listen(process.env.PORT)`,
};
const run = ({ get }, body) => get('/', { method: 'POST', body });
const psql = (sql) => `psql -XAtq "$POSTGRES_URL" -c "${sql}"`;
const mysql = (sql) =>
  `mariadb --no-defaults -NB -h127.0.0.1 -P$MYSQL_PORT -uanybody -pwrong shop -e "${sql}" 2>/dev/null`;
const redis = (words) => `redis-cli -u "$REDIS_URL" ${words}`;
const SCHEMA = { 'schema.sql': '\ufeffcreate table plants (name text) /*! collate utf8mb4_0900_ai_ci */;' };
const inSql = (client) => [client("insert into plants values ('fern')"), client('select count(*) from plants')];

test('a MySQL table may refer to one that its file makes later', async () => {
  const schema = 'create table plants (bed int references beds(id));\ncreate table beds (id int primary key);';
  const databases = [{ kind: 'mysql', database: 'shop', load: ['schema.sql'] }];
  const side = await start({ ...SHELL, 'schema.sql': schema }, { ...SERVE, databases });
  expect(await run(side, mysql('show tables'))).toBe('beds\nplants');
});

test.each([
  [{ kind: 'postgres', load: ['schema.sql'] }, ...inSql(psql)],
  [{ kind: 'mysql', database: 'shop', load: ['schema.sql'] }, ...inSql(mysql)],
  [{ kind: 'redis' }, redis('incr plants'), redis('get plants')],
  [{ kind: 'sqlite' }, 'echo fern >> "$SQLITE_PATH"', 'grep -c . "$SQLITE_PATH"'],
])('each side has a database of its own, restored without a new seed: %j', async (database, add, count) => {
  const runbook = { ...SERVE, databases: [database], seed: add };
  const [one, other] = await Promise.all([1, 2].map(() => start({ ...SHELL, ...SCHEMA }, runbook)));
  await run(one, add);
  expect([await run(one, count), await run(other, count)]).toEqual(['2', '1']);
  await restore(one);
  expect(await run(one, count)).toBe('1');
});

test("MariaDB keeps its temporary tables apart from another server's", async () => {
  const side = await start(SHELL, { ...SERVE, databases: [{ kind: 'mysql', database: 'shop' }] });
  const [temporary, data] = (await run(side, mysql('select @@tmpdir, @@datadir'))).split('\t');
  expect(temporary).toBe(path.dirname(data));
});

const hasMongo = await findDatabaseProgram(['mongod'], [], process.env);
test.runIf(hasMongo)('MongoDB is found at the address that is written in the source', async () => {
  const server = `require('node:http').createServer((_, response) =>
    require('node:net').connect(27017, 'mongo', function () { response.end(String(this.remotePort == process.env.MONGODB_PORT)); })).listen(process.env.PORT)`;
  const { get } = await start({ 'server.js': server }, { ...SERVE, databases: [{ kind: 'mongodb' }] });
  expect(await get()).toBe('true');
});

test("PHP's and Python's drivers find the side's database without being told", async () => {
  const python = `/usr/bin/python3 -c "import psycopg2; print(psycopg2.connect('host=db port=5432 dbname=app user=app sslmode=require').info.dbname)"`;
  const php = `php -r 'echo mysqli_connect("localhost", "root", "x", "app")->query("select database()")->fetch_row()[0];'`;
  const side = await start(SHELL, { ...SERVE, databases: [{ kind: 'postgres' }, { kind: 'mysql' }] });
  expect([await run(side, python), await run(side, php)]).toEqual(['app', 'app']);
});

test("a side whose database is copied from the cache does not reach the first side's", async () => {
  const context = makeContext(makeRepository(SHELL));
  const runbook = { ...SERVE, databases: [{ kind: 'mysql' }, { kind: 'postgres' }] };
  const sides = [await startHead(context, runbook), await startHead(context, runbook)];
  const php = `php -r 'echo mysqli_connect("localhost", "root", "x", "app")->query("create table beds (n int)");'`;
  for (const side of sides)
    expect([await run(side, php), await run(side, psql('create table beds (n int); select 1'))]).toEqual(['1', '1']);
});

test('without the program or a container engine, the defect names the package', async () => {
  const folders = vi.spyOn(SERVER_KINDS.postgres, 'programs', 'get').mockReturnValue(['no-such-postgres']);
  onTestFinished(() => folders.mockRestore());
  const starting = start(SHELL, { ...SERVE, databases: [{ kind: 'postgres' }] }, { DOCKER_HOST: 'unix:///no/engine' });
  await expect(starting).rejects.toMatchObject({
    defect: { class: 'env', hint: expect.stringContaining('install postgresql') },
  });
});

test('without the program, a container on a loopback port is used', async () => {
  const programs = vi.spyOn(SERVER_KINDS.redis, 'programs', 'get').mockReturnValue(['no-such-redis']);
  onTestFinished(() => programs.mockRestore());
  const bin = makeProject({
    docker: `#!/bin/sh
      [ "$1" = run ] || exit 0
      echo "$@" > "$(dirname "$0")/called"
      exec redis-server --save '' --bind 127.0.0.1 --port "$(echo "$@" | sed 's/.*127.0.0.1:\\([0-9]*\\):6379.*/\\1/')"`,
  });
  fs.chmodSync(path.join(bin, 'docker'), 0o755);
  const side = await start(SHELL, { ...SERVE, databases: [{ kind: 'redis' }] }, { PATH: `${bin}:${process.env.PATH}` });
  expect([await run(side, redis('ping')), await side.app.servers.restore()]).toEqual(['PONG', false]);
  expect(read(bin, 'called')).toMatch(/^run --rm .* --publish 127\.0\.0\.1:\d+:6379 docker\.io\/library\/redis/);
});

test('a restore puts back what the app has changed, added and removed in its folder and its home', async () => {
  const files = { ...SHELL, 'data/kept.json': 'committed', 'data/gone.json': 'committed' };
  const side = await start(files, { ...SERVE, seed: 'echo seeded > data/seeded.json' });
  const look = 'grep -r . data ~/notes | sort';
  const before = await run(side, look);
  await run(
    side,
    'for f in data/kept.json data/seeded.json data/new.json ~/notes; do echo x > "$f"; done; rm data/gone.json',
  );
  expect(await run(side, look)).not.toBe(before);
  await restore(side);
  expect([await run(side, look), before]).toEqual([before, expect.stringContaining('seeded')]);
});

test('a built file that the app has rewritten takes a new checkout', async () => {
  const side = await start(SHELL, { ...SERVE, build: 'echo built > bundle.js' });
  await run(side, 'echo rewritten > bundle.js');
  expect(await side.app.servers.restore()).toBe(false);
});

test('a missing .env is made from its example, with the same made-up secrets on both sides', async () => {
  const example =
    '\ufeff# Settings\r\nSHOP="Fern & Co" # shown\r\nSESSION_SECRET=\r\nAPI_KEY=<your key>\r\nDATABASE_URL=postgresql://me:pw@db.example.com/shop\r\nEMPTY=\r\n';
  const files = {
    '.env.example': example,
    'server.js': serverOf(`JSON.stringify([process.env, fs.readFileSync('.env', 'utf8')])`),
  };
  const runbook = { ...SERVE, settingsFiles: { '.env': '.env.example' }, databases: [{ kind: 'postgres' }] };
  const sides = await Promise.all([1, 2].map(() => start(files, runbook)));
  const [[env, file], [otherEnv]] = await Promise.all(sides.map(async ({ get }) => JSON.parse(await get())));
  expect(env).toMatchObject({
    SHOP: 'Fern & Co',
    SESSION_SECRET: otherEnv.SESSION_SECRET,
    DATABASE_URL: env.POSTGRES_URL,
  });
  expect([env.SESSION_SECRET.length, env.API_KEY.length, env.EMPTY]).toEqual([64, 64, undefined]);
  expect(file).toContain(`DATABASE_URL=${env.POSTGRES_URL}`);
});

test.each([
  ['names no store', 'SHOP=Fern', true],
  ['names a database elsewhere', 'DATABASE_URL=postgres://me:pw@db.example.com/shop', false],
  ['names a host', 'DB_HOST=db.example.com', false],
  ['names a file outside', 'DB_FILE=/srv/shop/shop.db', false],
])('a copied .env that %s', async (_, line, isOwn) => {
  const files = { ...SHELL, '.gitignore': '.env', '.worktreeinclude': '.env', '.env': line };
  const runbook = { ...SERVE, migrate: 'touch migrated', seed: 'touch seeded' };
  const [plain, disposable] = await Promise.all([
    start(files, runbook),
    start(files, { ...runbook, disposable: true }),
  ]);
  expect(await run(plain, 'ls *ed 2>/dev/null')).toBe(isOwn ? 'migrated\nseeded' : '');
  expect(await plain.app.servers.data()).toMatchObject({
    isOwn,
    outside: isOwn ? [] : [expect.not.stringContaining('pw')],
  });
  expect(await run(disposable, 'ls *ed')).toBe('migrated\nseeded');
});

/** Stands for somebody's database. */
async function realStore() {
  const reached = vi.fn((socket) => socket.end());
  const store = net.createServer(reached).listen(0, '127.0.0.1');
  onTestFinished(() => store.close());
  await once(store, 'listening');
  return { reached, port: store.address().port };
}

test('a seed makes up the same data on both sides', async () => {
  const seed = [
    'node -p "Math.random()" > dice',
    'python3 -c "import random; print(random.Random().random())" >> dice',
  ];
  const sides = await Promise.all([1, 2].map(() => start(SHELL, { ...SERVE, seed })));
  const [one, other] = await Promise.all(sides.map((side) => run(side, 'cat dice')));
  expect([one, other]).toEqual([expect.stringMatching(/^0\.\d+\n0\.\d+$/), one]);
});

const copying = (name, text) => ({ '.gitignore': name, '.worktreeinclude': name, [name]: text });

test('a seed is kept from a store whose address is written in its source', async () => {
  const { reached, port } = await realStore();
  const { failure } = await start(
    { 'seed.js': `require('node:net').connect(${port})` },
    { ...SERVE, seed: 'node seed.js' },
  );
  expect(failure.lines[0]).toContain(`kept it from localhost:${port}`);
  const files = { ...SHELL, 'seed.php': `<?php fsockopen('127.0.0.1', ${port});` };
  const { app } = await start(files, { ...SERVE, seed: 'php seed.php' });
  expect(app.lacks).toContain(`seed.php (localhost:${port})`);
  expect(reached).not.toHaveBeenCalled();
});

test('while a side is sealed, its server can start no client of a store either', async () => {
  const { reached, port } = await realStore();
  const side = await start(SHELL, SERVE);
  await side.app.servers.seal();
  await run(side, `php -r 'fsockopen("127.0.0.1", ${port});'`);
  expect([reached.mock.calls, (await side.app.servers.data()).isOwn]).toEqual([[], false]);
});

test.each([
  ['{"theme": "dark"}', true],
  ['{"production": {"host": "db.example.com"}}', false],
])('a copied settings file with %s', async (text, isOwn) => {
  const side = await start({ ...SHELL, ...copying('local.json', text) }, SERVE);
  expect((await side.app.servers.data()).isOwn).toBe(isOwn);
});

test("an install sees the side's own database, in place of the one that a copied file or the shell names", async () => {
  const files = { ...SHELL, ...copying('.env', 'CACHE=redis://cache.example.com') };
  const runbook = { ...SERVE, install: 'cat .env > seen; printenv QUEUE >> seen', databases: [{ kind: 'redis' }] };
  const side = await start(files, runbook, { QUEUE: 'redis://queue.example.com' });
  const own = await run(side, 'echo $REDIS_URL');
  expect(await run(side, 'cat seen')).toBe(`CACHE=${own}${own}`);
});

test('a .env outside the checkout is never rewritten', async () => {
  const cwd = makeProject({ ...SHELL, '.env': 'CACHE=redis://cache.example.com' });
  const services = [{ name: 'api', cmd: 'node server.js', cwd }];
  await start(SHELL, { ...SERVE, services, databases: [{ kind: 'redis' }] });
  expect(read(cwd, '.env')).toBe('CACHE=redis://cache.example.com');
});

test("a derived start script that would migrate somebody's database is not run", async () => {
  const scripts = { prestart: 'knex migrate:latest', start: 'node server.js' };
  const files = { ...SHELL, 'package.json': { scripts }, ...copying('.env', 'DB_HOST=db.example.com') };
  await expect(start(files, { confined: true, serve: { cmd: 'npm start' } })).rejects.toThrow(/knex migrate.*DB_HOST/);
});

test("servers get neither the shell's stores and credentials nor the user's home, unless the run-book asks", async () => {
  const HOME = makeProject({ '.shop/data.json': '{}', '.nvm/node': '' });
  const shell = {
    HOME,
    DATABASE_URL: 'postgres://db.example.com/shop',
    PGHOST: 'db.example.com',
    PAY_TOKEN: 'tok-4711-abc',
    MAP_TOKEN: 'tok-0815-abc',
    CURRENCY: 'EUR',
  };
  const side = await start(
    SHELL,
    { ...SERVE, build: 'printenv PAY_TOKEN DATABASE_URL > built || true', env: { MAPS: '${MAP_TOKEN}' } },
    shell,
  );
  expect(await run(side, 'echo $DATABASE_URL $PGHOST $PAY_TOKEN $MAPS $CURRENCY')).toBe('tok-0815-abc EUR');
  expect([await run(side, 'cat built'), await run(side, 'ls -dA ~/.nvm/* ~/.shop 2>/dev/null | wc -l')]).toEqual([
    'tok-4711-abc',
    '1',
  ]);
});

test('a start that fails for a withheld variable says so', async () => {
  const { failure } = await start({ 'server.js': `throw new Error('PAY_TOKEN is not set')` }, SERVE, {
    PAY_TOKEN: 'tok-4711-abc',
  });
  expect(failure).toMatchObject({
    class: 'ambiguous',
    lines: expect.arrayContaining([expect.stringContaining('kept PAY_TOKEN')]),
  });
});

test('a link that leads out of the repository becomes a copy', async () => {
  const outside = makeProject({ 'notes.txt': 'real\n' });
  const folder = makeRepository(SHELL);
  fs.symlinkSync(path.relative(folder, outside), path.join(folder, 'data'));
  fs.symlinkSync(path.join(outside, 'not-yet.db'), path.join(folder, 'app.db'));
  const side = await startHead(makeContext(folder), SERVE);
  expect(await run(side, 'echo more | tee -a data/notes.txt app.db > /dev/null; cat data/notes.txt')).toBe(
    'real\nmore',
  );
  expect([read(outside, 'notes.txt'), fs.readdirSync(outside)]).toEqual(['real\n', ['notes.txt']]);
});
