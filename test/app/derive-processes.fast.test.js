import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { nothingToDerive } from '../../src/app/derive/derive.ts';
import { findInterpreter } from '../../src/app/derive/interpreter.ts';
import { runbookSchema } from '../../src/core/runbook.ts';
import { withOnlySteps } from '../../src/operations/setup/steps.ts';
import { nextCandidate, stillPromising } from '../../src/pipeline/runbook/next-candidate.ts';
import { app, derive, first, viteApp } from '../support/deriving.js';
import { makeProject } from '../support/project.js';

const vite = (scripts, more) => ({ 'package.json': app('vite', scripts, more), 'index.html': '' });
const started = ({ services = [], serve }) => [...services, serve].map(({ cmd }) => cmd);

describe('what a project declares', () => {
  const parts = { 'dev:web': 'vite', 'dev:api': 'node api.js' };

  test.each([
    'concurrently -k -n web,api "npm run dev:web" "npm run dev:api"',
    "npx concurrently --names a,b 'yarn dev:api' yarn:dev:web",
    'concurrently "npm:dev:*"',
    'npm-run-all --parallel dev:*',
    'run-p dev:api dev:web',
    'npm run dev:api & npm run dev:web',
  ])('%s is split into its processes', async (dev) => {
    expect(await first(vite({ ...parts, dev }))).toMatchObject({
      services: [{ name: 'api', cmd: 'npm run dev:api', port: 'own' }],
      serve: { cmd: 'npm run dev:web', port: 'own' },
    });
  });

  test("a script's hook and variables are kept, a worker is not waited for, and a tool is left out", async () => {
    const scripts = {
      ...parts,
      mail: 'node mail-worker.js',
      predev: 'node copy.js',
      dev: 'cross-env MODE=mock concurrently npm:dev:web npm:dev:api npm:mail "stripe listen"',
    };
    const [{ runbook, remarks }, ...others] = await derive(vite(scripts));
    expect(runbook.build).toEqual(['npm run predev']);
    expect(runbook.services).toEqual([
      { name: 'api', cmd: 'MODE=mock npm run dev:api', port: 'own' },
      { name: 'mail', cmd: 'MODE=mock npm run mail', worker: true },
    ]);
    expect(remarks).toEqual([expect.stringContaining('`stripe listen`')]);
    // Half an app is no fall-back.
    for (const other of others) expect(started(other.runbook)).toContain('MODE=mock npm run dev:api');
  });

  test('processes in subfolders are installed there, each with its own manager', async () => {
    const runbook = await first(
      {
        'package.json': { scripts: { dev: 'concurrently "npm run dev --prefix client" "cd server && npm start"' } },
        ...viteApp('client'),
        'server/package.json': app('express', { start: 'node .' }),
        'server/yarn.lock': '',
      },
      { programs: { yarn: '' } },
    );
    expect(runbook).toMatchObject({
      cwd: 'client',
      install: 'npm install',
      services: [{ name: 'server', cwd: 'server', install: 'yarn install --frozen-lockfile', cmd: 'yarn run start' }],
    });
  });

  test("Playwright's servers are read as CI would start them", async () => {
    const runbook = await first({
      'package.json': app('express', { build: 'tsc', start: 'node .', mocked: 'node dist/mocked.js' }),
      'playwright.config.ts': `const PORT: string = process.env.PORT || '4100';
        export default defineConfig({ webServer: [
          { command: 'node api.js', url: 'http://127.0.0.1:4200/health', name: 'API' },
          { name: 'Frontend', command: process.env.CI ? 'npm run mocked' : 'npm run dev', port: Number(PORT), env: { PORT, WHO: 'a b' } },
        ] });`,
    });
    expect(runbook).toMatchObject({
      build: ['npm run build'],
      services: [{ name: 'API', cmd: 'node api.js', port: 4200 }],
      serve: { cmd: "WHO='a b' npm run mocked", port: 4100 },
    });
  });

  test("a declaration that only runs the stack's own tool leaves the production build first", async () => {
    const [{ kind, remarks }] = await derive({
      ...viteApp(),
      'playwright.config.js': "module.exports = { webServer: { command: 'npm run dev', port: 5173 } }",
    });
    expect([kind, remarks]).toEqual(['production', ['Seen and not used: playwright.config.js.']]);
  });

  test.each(['node mock-api.js', 'storybook dev'])(
    'tests that only start `%s` do not replace the app',
    async (command) => {
      const runbook = await first({
        ...viteApp(),
        'playwright.config.js': `export default { webServer: { command: '${command}' } }`,
      });
      expect(runbook.serve.cmd).toContain('npm run preview');
    },
  );

  test('a server that runs what a watcher compiles is built first', async () => {
    const dev = 'concurrently vite "tsc -w" "nodemon dist/api.js"';
    const { services } = await first(vite({ dev, build: 'tsc' }));
    expect(services).toMatchObject([
      { cmd: 'tsc -w', worker: true },
      { build: ['npm run build'], cmd: 'node dist/api.js' },
    ]);
  });

  test('start-server-and-test names servers and their ports', async () => {
    const e2e = 'start-server-and-test dev:api 4000 dev:web http-get://localhost:4001 cy';
    expect(await first(vite({ ...parts, e2e }))).toMatchObject({ services: [{ port: 4000 }], serve: { port: 4001 } });
  });

  test("a Procfile's worker runs beside the stack's own server, in the same Python", async () => {
    const runbook = await first({
      'manage.py': 'import django',
      Procfile: 'release: ./deploy\r\nweb: gunicorn shop.wsgi\r\nworker: celery -A shop worker\r\n',
    });
    expect(runbook.serve.cmd).toContain('manage.py runserver');
    expect(runbook.services).toEqual([
      { name: 'worker', cmd: '.venv/bin/python -m celery -A shop worker', worker: true },
    ]);
  });

  test.each([
    [{ Procfile: 'web: ./shop --port $PORT' }, ['./shop --port $PORT']],
    [{ Makefile: 'run:\n\tcargo run --bin server\n' }, ['make run']],
    [{ Makefile: 'serve:\n\tdocker compose up\n' }, []],
  ])('an app of no known stack: %j', async (files, commands) => {
    expect((await derive(files)).map(({ runbook }) => runbook.serve.cmd)).toEqual(commands);
  });
});

describe('the API of a front end', () => {
  test('is started from its folder, at the port that the pages call, behind the development server', async () => {
    const runbook = await first({
      ...viteApp('frontend'),
      'frontend/src/api.js': "fetch('http://localhost:8123/notes')",
      'backend/app.py': 'app = Flask(__name__)',
      'backend/requirements.txt': 'flask',
    });
    expect(runbook.services).toMatchObject([{ name: 'backend', cwd: 'backend', port: 8123 }]);
    expect(runbook.serve).toMatchObject({ cmd: expect.stringContaining('npm run dev'), port: 5173 });
  });

  test('may be another script', async () => {
    const runbook = await first({
      ...vite({ dev: 'vite', fake: 'json-server jobs.json --port 8000' }),
      'vite.config.js': "({ server: { port: 3100, proxy: { '/api': 'http://localhost:8000' } } })",
    });
    expect(runbook).toMatchObject({ services: [{ cmd: 'npm run fake', port: 8000 }], serve: { port: 3100 } });
  });

  test('may be a file that no script names', async () => {
    const runbook = await first({
      ...viteApp(),
      'src/a.js': "fetch('http://localhost:4000')",
      'api/index.js': 'app.listen(4000)',
    });
    expect(runbook.services).toEqual([{ name: 'api', cmd: 'node api/index.js', port: 'own' }]);
  });

  test('is not named so that its port would replace a variable of the app', async () => {
    const runbook = await first({
      ...viteApp('client'),
      'client/.env.example': 'VITE_API=http://localhost:5000',
      'server/package.json': app('express', { start: 'node .' }),
      'server/index.js': 'app.listen(process.env.SERVER_PORT || 5000)',
    });
    expect(runbook.services).toMatchObject([{ name: 'server-process', port: 5000 }]);
  });

  test("a server that hands out the front end's build is the app", async () => {
    const runbook = await first({
      ...viteApp('client'),
      'package.json': app('express', { start: 'node server/server.js' }),
      'server/server.js': "app.use(express.static(path.join('..', 'client', 'dist'))).listen(port)",
    });
    expect(runbook).toMatchObject({
      install: 'npm install && cd client && npm install',
      build: ['cd client && npm run build -- --sourcemap'],
      serve: { cmd: 'npm run start' },
    });
  });

  test('a server that nothing calls is remarked on', async () => {
    const [{ runbook, remarks }] = await derive({
      ...viteApp('web'),
      'api/package.json': app('express', { start: 'node .' }),
    });
    expect([runbook.services, remarks]).toEqual([undefined, [expect.stringContaining('calls it: api.')]]);
  });
});

test('a fall-back gives up only what the failure may be due to, and what was given up before', async () => {
  let [tried, ...untried] = await derive({
    'package.json': app('pg', { build: 'tsc', start: 'node .', dev: 'tsx .', seed: 'node seed.js' }),
    'package-lock.json': {},
  });
  const after = (stage, command) => {
    const failure = { stage, command, class: 'deliverable' };
    untried = stillPromising(untried, tried, failure);
    tried = nextCandidate(untried, tried, failure);
    return tried?.kind;
  };
  expect(after('install', 'npm ci')).toBe('production, unlocked');
  expect(after('build', 'npm run build')).toBe('development, unlocked');
  expect(after('seed', 'npm run seed')).toBe('development, unlocked, unseeded');
  expect(after('serve', 'npm run dev')).toBeUndefined();
});

test.each([
  ['npm run seed', ['node db/initDB.js']],
  ['node db/initDB.js', ['npm run seed']],
])('where `%s` fails, the other script that fills the database still runs', async (command, left) => {
  const [tried, ...untried] = await derive({
    'package.json': app('pg', { start: 'node .', seed: 'node seed.js' }),
    'db/initDB.js': 'require("./pool").query("create table plants ()")',
  });
  const failure = { stage: 'seed', command, class: 'deliverable' };
  expect(nextCandidate(stillPromising(untried, tried, failure), tried, failure).runbook.seed).toEqual(left);
});

test('where no app is known, the hint is a run-book with all but the command', async () => {
  const folder = makeProject({ '.git/HEAD': '', '.env.example': 'DATABASE_URL=postgres://db/shop' });
  const { defect } = await nothingToDerive(folder, {});
  expect(runbookSchema.parse(JSON.parse(/\{.*/.exec(defect.hint)[0]).runbook)).toMatchObject({
    settingsFiles: { '.env': '.env.example' },
    databases: [{ kind: 'postgres' }],
    serve: { cmd: 'COMMAND ${PORT}' },
  });
});

test('a missing toolchain is named', async () => {
  expect((await derive({ 'index.php': '' }))[0].remarks).toEqual(['A PHP app needs `php`, which is not on PATH.']);
});

test("looking for a Python runs none of the project's files", async () => {
  const folder = makeProject({ 'email.py': 'open("ran", "w")' });
  const found = await findInterpreter({ folder, home: folder }, undefined, process.env);
  expect([found.version, fs.readdirSync(folder)]).toEqual([expect.stringMatching(/^3\./), ['email.py']]);
});

test('a service that set-up leaves out is needed by no other', () => {
  const services = [
    { name: 'cache', cmd: 'cache' },
    { name: 'api', cmd: 'api', needs: ['cache', 'postgres'] },
  ];
  const kept = withOnlySteps({ serve: { cmd: 'serve' }, services }, ['service api']);
  expect(kept.services).toEqual([{ name: 'api', cmd: 'api', needs: ['postgres'] }]);
});
