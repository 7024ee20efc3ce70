import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { requirementsOf } from '../../src/app/derive/interpreter.ts';
import { suppliedVariables } from '../../src/app/derive/supplied-variables.ts';
import { staticServer } from '../../src/app/static-files.ts';
import { app, derive, first, viteApp } from '../support/deriving.js';
import { fakePrograms } from '../support/files.js';
import { makeProject } from '../support/project.js';

const ADDRESS = '--host 127.0.0.1 --port ${PORT}';
const FILES = 'node "${LOOKSEE_STATIC_SERVER}"';

describe('frameworks', () => {
  test('Vite is built with source maps, then falls back to its development server', async () => {
    const candidates = await derive({ ...viteApp(), 'package-lock.json': {} });
    expect(candidates.map(({ kind }) => kind)).toEqual([
      'production',
      'production, unlocked',
      'development',
      'development, unlocked',
    ]);
    expect(candidates[0].reason).toBe('Vite app: production build, with npm');
    expect(candidates[0].runbook).toEqual({
      install: 'npm ci',
      build: ['npm run build -- --sourcemap'],
      serve: { cmd: `npm run preview -- ${ADDRESS} --strictPort` },
      confined: true,
    });
    expect(candidates[2].runbook.serve.cmd).toBe(`npm run dev -- ${ADDRESS} --strictPort`);
  });

  const angular = (options) => ({
    'package.json': app('@angular/core', { build: 'ng build', start: 'ng serve' }),
    'angular.json': {
      projects: { shop: { architect: { build: { builder: '@angular/build:application', options } } } },
    },
  });
  const next = { 'package.json': app('next', { build: 'next build', start: 'next start' }) };
  const router = { 'package.json': app('@react-router/dev', { build: 'react-router build', start: 'serve-it' }) };

  test.each([
    ['Next', next, 'npm run build', 'npm run start -- --hostname localhost --port ${PORT}'],
    ['exported Next', { ...next, 'next.config.ts': "({ output: 'export' })" }, 'npm run build', `${FILES} out`],
    ['Next with a comment', { ...next, 'next.config.js': "// output: 'export'" }, 'npm run build', 'npm run start'],
    ['Nuxt', { 'package.json': app('nuxt') }, 'npx --no-install nuxt build', 'node .output/server/index.mjs'],
    ['generated Nuxt', { 'package.json': app('nuxt', { build: 'nuxt generate' }) }, 'npm run build', '.output/public'],
    ['Astro', { 'package.json': app('astro', { build: 'astro build' }) }, 'npm run build', `astro preview ${ADDRESS}`],
    ['SvelteKit', { 'package.json': app('@sveltejs/kit') }, 'npx --no-install vite build --sourcemap', 'vite preview'],
    ['Angular', angular({}), 'npm run build -- --source-map', `${FILES} dist/shop/browser --single-page`],
    ['rendered Angular', angular({ ssr: {} }), 'npm run build -- --source-map', 'node dist/shop/server/server.mjs'],
    ['React Router', router, 'npm run build -- --sourcemapClient', 'npm run start'],
    [
      'single-page React Router',
      { ...router, 'react-router.config.ts': '({ ssr: false })' },
      'npm run build -- --sourcemapClient',
      `${FILES} build/client --single-page`,
    ],
    ['Vue CLI', { 'package.json': app('@vue/cli-service') }, 'npx --no-install vue-cli-service build', `${FILES} dist`],
    [
      'Parcel',
      { 'package.json': app('parcel', { start: 'parcel src/a.html' }) },
      'npx --no-install parcel build src/a.html',
      `${FILES} dist`,
    ],
    [
      'webpack',
      { 'package.json': app('webpack', { go: 'webpack serve' }) },
      undefined,
      'npm run go -- --devtool source-map',
    ],
    ['Gatsby', { 'package.json': app('gatsby', { build: 'gatsby build' }) }, 'npm run build', 'gatsby serve'],
    [
      'Docusaurus',
      { 'package.json': app('@docusaurus/core', { start: 'docusaurus start' }) },
      'npx --no-install docusaurus build',
      'docusaurus serve',
    ],
    [
      'Eleventy, whose start script is no server',
      {
        'package.json': app('@11ty/eleventy', { start: 'eleventy --watch' }),
        '.eleventy.js': 'return { dir: { output: "out" } }',
      },
      'npx --no-install eleventy',
      `${FILES} out`,
    ],
    [
      'VitePress',
      { 'package.json': app('vitepress'), 'guide/.vitepress/config.ts': '' },
      'npx --no-install vitepress build guide',
      'vitepress preview guide',
    ],
    [
      'Storybook',
      { 'package.json': app('storybook'), '.storybook/main.js': '' },
      'npx --no-install storybook build --output-dir storybook-static',
      'storybook-static',
    ],
    ['MkDocs', { 'mkdocs.yml': '' }, '.venv/bin/python -m mkdocs build --site-dir site', `${FILES} site`],
    ['FastAPI', { 'shop/__init__.py': '', 'shop/main.py': 'api = FastAPI()' }, undefined, '-m uvicorn shop.main:api'],
    [
      'Laravel',
      { artisan: '', 'package.json': app('vite', { build: 'vite build' }) },
      'npm run build',
      'php artisan serve',
    ],
    ['Symfony', { 'bin/console': '', 'public/index.php': '' }, undefined, '-t public'],
    ['Sinatra', { 'shop.rb': "require 'sinatra'", Gemfile: '' }, undefined, 'bundle exec ruby shop.rb'],
    ['Rack', { 'config.ru': '' }, undefined, 'rackup'],
    ['Jekyll', { '_config.yml': '', '_posts/a.md': '', 'index.html': '' }, undefined, 'jekyll serve'],
    [
      'a nodemon that is not installed',
      { 'package.json': { scripts: { start: 'nodemon -q shop.js' } } },
      undefined,
      'node shop.js',
    ],
    ['a Node server', { 'package.json': { scripts: { start: 'node .' } } }, undefined, 'npm run start'],
    ['a bare server file', { 'server.js': 'server.listen(port)' }, undefined, 'node server.js'],
    ['a static folder', { 'public/index.html': '' }, undefined, `${FILES} public`],
  ])('%s', async (_, files, build, serve) => {
    const runbook = await first(files);
    expect(runbook.build?.[0]).toBe(build);
    expect(runbook.serve.cmd).toContain(serve);
  });

  test('rendered Angular lets this machine in, and an old webpack gets the hashes that it needs', async () => {
    expect((await first(angular({ ssr: {} }))).env).toEqual({ NG_ALLOWED_HOSTS: 'localhost,127.0.0.1' });
    const created = async (version) =>
      (await first({ 'package.json': { dependencies: { 'react-scripts': version } } })).env;
    expect((await created('^4.0.3')).NODE_OPTIONS).toBe('--openssl-legacy-provider');
    expect((await created('5.0.1')).NODE_OPTIONS).toBeUndefined();
  });

  test('a script gets no flag that would reach another program, and no second port', async () => {
    const scripts = { build: 'vite build && node after.js', preview: 'vite preview --port 4000' };
    expect(await first({ 'package.json': app('vite', scripts), 'index.html': '' })).toMatchObject({
      build: ['npm run build'],
      serve: { cmd: `npx --no-install vite preview ${ADDRESS} --strictPort` },
    });
  });

  test('a manifest with a byte order mark and CRLF reads the same', async () => {
    const files = viteApp();
    const saved = `\ufeff${JSON.stringify(files['./package.json'], null, 2).replaceAll('\n', '\r\n')}`;
    expect(await first({ ...files, './package.json': saved })).toEqual(await first(files));
  });

  test.each([
    ['a library', { 'package.json': app('vite', { build: 'vite build' }) }],
    ['a broken manifest', { 'package.json': '{"scripts": 4, ' }],
    ['an empty folder', {}],
  ])('%s has no run-book', async (_, files) => {
    expect(await derive(files)).toEqual([]);
  });
});

describe('package managers', () => {
  const installed = { pnpm: '', yarn: '', bun: '' };
  const berry = { 'yarn.lock': '__metadata:\n  version: 8\n' };

  test.each([
    [{}, installed, 'npm install'],
    [{ 'pnpm-lock.yaml': '', 'package-lock.json': {} }, installed, 'pnpm install --frozen-lockfile'],
    [{ 'pnpm-lock.yaml': "lockfileVersion: '6.0'" }, {}, 'npx --yes pnpm@8 install --frozen-lockfile'],
    [
      { 'pnpm-lock.yaml': "lockfileVersion: '6.0'" },
      { pnpm: 'echo 10.2.0' },
      'npx --yes pnpm@8 install --frozen-lockfile',
    ],
    [{ 'pnpm-lock.yaml': "lockfileVersion: '6.0'" }, { pnpm: 'echo 8.15.0' }, 'pnpm install --frozen-lockfile'],
    [{ 'pnpm-lock.yaml': "---\nlockfileVersion: '9.0'\n---\n" }, {}, 'npx --yes pnpm@11 install --frozen-lockfile'],
    [
      viteApp('.', { devEngines: { packageManager: { name: 'pnpm', version: '^12.1.0' } } }),
      {},
      'npx --yes pnpm@12 install --no-frozen-lockfile',
    ],
    [{ 'yarn.lock': '# yarn lockfile v1' }, installed, 'yarn install --frozen-lockfile'],
    [{ ...berry, '.yarnrc.yml': 'yarnPath: .yarn/yarn.cjs' }, installed, 'yarn install --immutable'],
    [berry, installed, 'npx --yes --package @yarnpkg/cli-dist@4 yarn install --immutable'],
    [{ 'bun.lock': '' }, installed, 'bun install --frozen-lockfile'],
    [
      viteApp('.', { packageManager: 'pnpm@9.1.0+sha512.abc' }),
      {},
      'npx --yes pnpm@9.1.0 install --no-frozen-lockfile',
    ],
    [viteApp('.', { packageManager: 'bun@1;reboot' }), {}, 'npx --yes bun@1 install'],
  ])('%#: $2', async (files, programs, install) => {
    expect((await first({ ...viteApp(), ...files }, { programs })).install).toBe(install);
  });

  test("a manager in the caller's node_modules does not count, since commands do not get it", async () => {
    const folder = makeProject();
    fs.cpSync(fakePrograms(installed), path.join(folder, 'node_modules/.bin'), { recursive: true });
    const env = { PATH: path.join(folder, 'node_modules/.bin') };
    expect((await first({ ...viteApp(), 'yarn.lock': '' }, { env })).install).toMatch(/^npx --yes yarn@1 /);
  });
});

describe('the version of Node', () => {
  test('an installed one that the project asks for is put first on PATH', async () => {
    const NVM_DIR = makeProject();
    const folder = path.join(NVM_DIR, 'versions/node/v98.2.0/bin');
    fs.cpSync(fakePrograms({ node: 'echo v98.2.0' }), folder, { recursive: true });
    for (const files of [{ '.nvmrc': 'v98.0.1\r\n' }, viteApp('.', { engines: { node: '>=97' } })]) {
      const runbook = await first({ ...viteApp(), ...files }, { env: { NVM_DIR } });
      expect(runbook.env).toEqual({ PATH: '${LOOKSEE_NODE_BIN}:${PATH}' });
      const home = makeProject({ '.git/HEAD': '', ...files });
      expect(await suppliedVariables(runbook, { folder: home, home }, { NVM_DIR })).toEqual({
        LOOKSEE_NODE_BIN: folder,
      });
    }
  });

  test('one that is not installed is remarked on', async () => {
    const [{ runbook, remarks }] = await derive({ ...viteApp(), '.node-version': '99' });
    expect(runbook.env).toBeUndefined();
    expect(remarks).toEqual([expect.stringContaining('.node-version asks for Node 99')]);
  });
});

describe('where the app is', () => {
  const workspace = {
    'package.json': { scripts: { start: 'turbo start' } },
    'pnpm-workspace.yaml':
      "packages:\r\n  # ours\r\n  - 'apps/*' # served\r\n\r\n  - packages/**\r\n  - '!apps/old'\r\nx:\r\n  - y\r\n",
    'pnpm-lock.yaml': '',
    ...viteApp('apps/shop', { dependencies: { ui: 'workspace:*' } }),
    ...viteApp('apps/docs'),
    'apps/api/package.json': { scripts: { start: 'node .' } },
    'packages/ui/package.json': { name: 'ui', scripts: { build: 'tsc' }, dependencies: { tokens: '*' } },
    'packages/deep/tokens/package.json': { name: 'tokens', scripts: { build: 'tsc' }, dependencies: { ui: '*' } },
    'packages/unused/package.json': { name: 'unused', scripts: { build: 'tsc' } },
  };
  const programs = { pnpm: '' };

  test('a workspace builds what its web app needs, in order, from its root or from the app', async () => {
    const runbook = await first(workspace, { programs });
    expect(runbook.build).toEqual([
      'cd packages/deep/tokens && pnpm run build',
      'cd packages/ui && pnpm run build',
      'cd apps/shop && pnpm run build --sourcemap',
    ]);
    expect(await first(workspace, { programs, from: 'apps/shop' })).toEqual({ ...runbook, cwd: '../..' });
  });

  test('several apps are named, with the way to choose', async () => {
    await expect(derive({ ...workspace, ...viteApp('apps/admin') })).rejects.toMatchObject({
      defect: {
        code: 'no_runbook',
        message: expect.stringContaining('apps/admin, apps/shop'),
        hint: expect.stringContaining('looksee setup'),
      },
    });
  });

  test("a folder's name stays one word", async () => {
    const runbook = await first({ 'package.json': { workspaces: ['*'] }, ...viteApp("it's $HOME") });
    expect(runbook.build).toEqual(["cd 'it'\\''s '\\$'HOME' && npm run build -- --sourcemap"]);
  });

  test('an app in a folder of any name counts only where there is no other', async () => {
    expect((await first(viteApp('slides'))).cwd).toBe('slides');
    expect((await first({ ...viteApp('slides'), ...viteApp('web') })).cwd).toBe('web');
  });

  test('an app in a subfolder is installed there', async () => {
    const files = { 'backend/package.json': { scripts: { start: 'node .' } }, 'frontend/package-lock.json': {} };
    expect(await first({ ...files, ...viteApp('frontend') })).toMatchObject({ cwd: 'frontend', install: 'npm ci' });
  });
});

describe('Python', () => {
  const flask = { 'app.py': 'app = Flask(__name__)', 'requirements.txt': 'Flask>=3\nrequests\ngunicorn\n' };
  const lacking = (names) => ({ python3: `echo 3.12.1 ${names}` });

  test.each([
    ['', ['interpreter', 'virtualenv']],
    ['requests', ['virtualenv', 'interpreter']],
    ['flask requests', ['virtualenv']],
  ])('a Python that lacks "%s"', async (missing, kinds) => {
    expect((await derive(flask, { programs: lacking(missing) })).map(({ kind }) => kind)).toEqual(kinds);
  });

  test.each([
    ['app = Flask(__name__)', 'blog'],
    ['from blog import create_app\napp = create_app("dev")', 'hello'],
  ])('beside a package with a factory, a script with %j leaves the start to %s', async (script, module) => {
    const files = { 'hello.py': script, 'blog/__init__.py': 'def create_app():', 'requirements.txt': 'flask' };
    expect((await first(files, { programs: lacking('') })).serve.cmd).toContain(`--app ${module} run`);
  });

  test("the user's own environment is supplied, and a Python without the framework passed over", async () => {
    const runbook = await first(flask, { programs: lacking('') });
    expect(runbook.serve.cmd).toBe(`"\${LOOKSEE_PYTHON}" -m flask --app app run ${ADDRESS} --no-reload`);
    const [folder, home] = [makeProject(flask), makeProject({ '.git/HEAD': '' })];
    const [without, complete] = [fakePrograms(lacking('flask')), fakePrograms(lacking(''))];
    const supplied = () => suppliedVariables(runbook, { folder, home }, { PATH: `${without}:${complete}` });
    expect(await supplied()).toEqual({ LOOKSEE_PYTHON: path.join(complete, 'python3') });
    fs.cpSync(path.join(complete, 'python3'), path.join(home, '.venv/bin/python'));
    expect(await supplied()).toEqual({ LOOKSEE_PYTHON: path.join(home, '.venv/bin/python') });
  });

  test.each([
    ['requirements.txt', '\ufeff# web\r\nFlask_Login[x]>=1 # why\r\n-e .\r\nrich\r\ncolorama; os_name == "nt"\r\n'],
    ['pyproject.toml', '[project]\ndependencies = [\n  "Flask_Login[x]>=1", # why\n  "rich",\n]\n'],
    [
      'pyproject.toml',
      '[tool.poetry.dependencies]\npython = "^3"\nflask-login = "1"\n\nrich = "1"\n\n[other]\nx = 1\n',
    ],
  ])('requirements are read from %s', async (name, text) => {
    expect(await requirementsOf(makeProject({ [name]: text }))).toEqual(['flask-login', 'rich']);
  });

  test.each([
    [{ 'src/html.py': 'app = FastAPI()' }, 'src.html:app', undefined],
    [{ 'src/main.py': 'import db\napp = FastAPI()', 'src/db.py': '' }, 'src.main:app', { PYTHONPATH: '.:src' }],
    [{ 'src/shop/main.py': 'app = FastAPI()' }, 'shop.main:app', { PYTHONPATH: 'src' }],
  ])('a module in src is found: %j', async (files, target, env) => {
    const runbook = await first(files);
    expect([runbook.serve.cmd.split(' ')[3], runbook.env]).toEqual([target, env]);
  });

  test('uv installs where it keeps the lockfile', async () => {
    expect((await first({ ...flask, 'uv.lock': '' }, { programs: { uv: '' } })).install).toMatch(/^uv sync/);
  });
});

test('the static server answers as static hosts do, and keeps hidden files', async () => {
  const pages = { 'index.html': 'home', 'about.html': 'about', 'dé j/index.html': 'deep', 'app.js': '', '.env': 'x' };
  const site = staticServer(makeProject(pages), true).listen(0, '127.0.0.1');
  onTestFinished(() => site.close());
  await once(site, 'listening');
  const get = (route, accept = 'text/html') =>
    fetch(`http://127.0.0.1:${site.address().port}${route}`, { headers: { accept } });
  for (const [route, text] of Object.entries({ '/': 'home', '/about': 'about', '/dé j': 'deep', '/cart/1': 'home' })) {
    expect(await (await get(route)).text()).toBe(text);
  }
  expect((await get('/app.js')).headers.get('content-type')).toContain('javascript');
  for (const route of ['/gone.js', '/.env', '/%2eenv', '/..%2fother'])
    expect((await get(route, '*/*')).status).toBe(404);
  expect((await get('/%zz')).status).toBe(400);
});

test('a Vite app that is built for a public address is built for this machine instead', async () => {
  const { build, serve } = await first({
    ...viteApp(),
    'vite.config.js': "export default { base: 'https://cdn.test/shop/' }",
  });
  for (const command of [build[0], serve.cmd]) expect(command).toContain('--base=/');
});
