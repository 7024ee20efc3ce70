import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { resolveChange } from '../../src/app/change.ts';
import { checkOut } from '../../src/app/checkout.ts';
import { installWithCache } from '../../src/app/install/install.ts';
import { isPlainInstall } from '../../src/app/install/installers.ts';
import { CommandRunner } from '../../src/app/start/commands.ts';
import { Teardown } from '../../src/host/teardown.ts';
import { makeContext } from '../support/context.js';
import { fakePrograms, read } from '../support/files.js';
import { makeProject, writeFiles } from '../support/project.js';
import { makeRepository, SERVE, serverOf, startHead } from '../support/starting.js';

const NPM = 'npm install --offline';
const HAS_VENV = spawnSync('python3', ['-c', 'import venv']).status === 0;

/** An installer that is quicker than npm. It stamps what it installs, so that a test can tell installs apart. */
const STAMPING = {
  '.gitignore': 'node_modules',
  'package-lock.json': '1',
  'install.sh': 'mkdir -p node_modules/dep; echo $$ > node_modules/dep/stamp; echo clean > node_modules/dep/code',
  'server.js': serverOf(`fs.readFileSync('node_modules/dep/stamp')`),
};
const STAMPED = { ...SERVE, install: 'sh install.sh' };

/** The same installer under a package manager's name. */
const AS_MANAGER = { ...SERVE, install: 'bun install --config=install.sh' };
const withManager = (folder) =>
  makeContext(folder, { PATH: `${fakePrograms({ bun: 'exec sh install.sh' })}:${process.env.PATH}` });

async function answerOnce(context, runbook) {
  const side = await startHead(context, runbook);
  const answer = await side.get();
  await side.stop();
  return answer;
}

const installsOf = (context, command) => context.said('notice').filter((text) => text === `head: ${command}`).length;

test('npm workspaces install once, link to their own side, and have their own scripts run again', async () => {
  const folder = makeRepository({
    '.gitignore': 'node_modules\n.generated',
    'package.json': { workspaces: ['packages/*'], scripts: { prepare: 'cp source.txt .generated' } },
    'packages/words/package.json': { name: 'words', version: '1.0.0' },
    'packages/words/index.js': 'module.exports = "one"',
    'source.txt': 'first',
    'server.js': serverOf(`require('words') + ' ' + fs.readFileSync('.generated')`),
    'node_modules/mine.txt': 'the user’s own',
  });
  const context = makeContext(folder);
  const runbook = { ...SERVE, install: NPM };
  expect(await answerOnce(context, runbook)).toBe('one first');
  writeFiles(folder, { 'packages/words/index.js': 'module.exports = "two"', 'source.txt': 'second' });
  expect(await answerOnce(context, runbook)).toBe('two second');
  expect(installsOf(context, NPM)).toBe(1);
  expect(fs.readdirSync(path.join(folder, 'node_modules'))).toEqual(['mine.txt']);
  expect(context.cached('work')).toEqual([]);
});

test('an edit to the source keeps the install, and one to its inputs does not', async () => {
  const dependencies = { local: 'file:./local', lib: './lib', packed: 'vendor/packed.tgz' };
  const folder = makeRepository({ ...STAMPING, 'package.json': { main: './page.html', dependencies } });
  const context = withManager(folder);
  const stamps = [await answerOnce(context, AS_MANAGER)];
  writeFiles(folder, { 'page.html': 'new' });
  expect(await answerOnce(context, AS_MANAGER)).toBe(stamps[0]);
  const local = ['local/index.js', 'lib/index.js', 'vendor/packed.tgz'];
  for (const input of ['package-lock.json', 'patches/dep.patch', 'install.sh', ...local]) {
    writeFiles(folder, { [input]: `${STAMPING['install.sh']} # edited` });
    stamps.push(await answerOnce(context, AS_MANAGER));
  }
  expect(new Set(stamps).size).toBe(7);
});

test('a folder that npm copies as a dependency is installed again when it is edited', async () => {
  const folder = makeRepository({
    '.gitignore': 'node_modules',
    '.npmrc': 'install-links=true',
    'package.json': { dependencies: { lib: './lib' } },
    'lib/package.json': { name: 'lib', version: '1.0.0' },
    'lib/index.js': 'module.exports = "one"',
    'server.js': serverOf(`require('lib')`),
  });
  const context = makeContext(folder);
  expect(await answerOnce(context, { ...SERVE, install: NPM })).toBe('one');
  writeFiles(folder, { 'lib/index.js': 'module.exports = "two"' });
  expect(await answerOnce(context, { ...SERVE, install: NPM })).toBe('two');
});

test('a script of the project is reused only for the same files and variables, in any project', async () => {
  const files = { ...STAMPING, 'package.json': { scripts: { deps: 'sh install.sh' } } };
  const context = makeContext(makeRepository(files));
  const runbook = { ...SERVE, install: 'npm run deps' };
  const stamp = await answerOnce(context, runbook);
  expect(await answerOnce(context, runbook)).toBe(stamp);
  expect(await answerOnce({ ...context, env: { ...context.env, FLAVOUR: 'other' } }, runbook)).not.toBe(stamp);
  const cwd = makeRepository({ ...files, 'install.sh': 'exit 1' });
  expect((await startHead({ ...context, cwd }, runbook)).failure).toMatchObject({ stage: 'install' });
});

test('a preinstall script that breaks is noticed', async () => {
  const manifest = { scripts: { preinstall: 'sh check.sh' } };
  const folder = makeRepository({ ...STAMPING, 'package.json': manifest, 'check.sh': '', 'install.sh': '' });
  writeFiles(folder, { 'install.sh': `set -e; sh check.sh; ${STAMPING['install.sh']}` });
  const context = withManager(folder);
  await answerOnce(context, AS_MANAGER);
  writeFiles(folder, { 'check.sh': 'exit 1' });
  expect((await startHead(context, AS_MANAGER)).failure).toMatchObject({ stage: 'install' });
});

test('it is known what a package manager reads, and not what a script does', () => {
  const plain = [
    'npm ci',
    'yarn --frozen-lockfile',
    'npx --yes pnpm@8 install --frozen-lockfile',
    'npx --yes --package @yarnpkg/cli-dist@4 yarn install --immutable',
    'npm --prefix api ci && cd web && corepack pnpm i',
    'POETRY_VIRTUALENVS_IN_PROJECT=1 poetry install --no-root',
    'python3 -m venv .venv && .venv/bin/python -m pip install -r requirements.txt',
  ];
  const others = ['npm run deps', 'npm -s run install', 'yarn setup', 'npm ci && make', 'npm i $(cat list)', './ci'];
  expect([...plain, ...others].filter(isPlainInstall)).toEqual(plain);
});

test('several folders of one checkout are each installed once, also when asked for at the same time', async () => {
  const folders = ['.', 'api', 'web'];
  const files = folders.map((folder) => [`${folder}/install.sh`, STAMPING['install.sh']]);
  const context = withManager(makeRepository({ ...STAMPING, ...Object.fromEntries(files) }));
  const change = await resolveChange(context, {});
  const said = [];
  const stampsOfSide = async () => {
    const held = new Teardown();
    const checkout = held.use(await checkOut(context, change, change.head));
    const commands = new CommandRunner(context, checkout, [], held);
    const stamps = folders.map(async (folder) => {
      const cwd = path.join(checkout.root, folder);
      const command = { stage: 'install', text: 'bun install', cwd, env: context.env };
      held.use(await installWithCache(commands, { command, copied: [] }, (text) => said.push(text)));
      return read(cwd, 'node_modules/dep/stamp');
    });
    return Promise.all(stamps).finally(() => held[Symbol.asyncDispose]());
  };
  const [head, base] = await Promise.all([stampsOfSide(), stampsOfSide()]);
  expect([base, await stampsOfSide(), new Set(head).size, said.length]).toEqual([head, head, 3, 3]);
});

test('two sides at once share one install, and neither sees what the other writes', async () => {
  const server = serverOf(`fs.readFileSync('node_modules/dep/code')`);
  const context = makeContext(makeRepository({ ...STAMPING, 'server.js': server }));
  const writing = (word) => ({ ...STAMPED, build: `echo ${word} >> node_modules/dep/code` });
  for (const round of [1, 2]) {
    const sides = await Promise.all([startHead(context, writing(`a${round}`)), startHead(context, writing('b'))]);
    expect(await Promise.all(sides.map((side) => side.get()))).toEqual([`clean\na${round}\n`, 'clean\nb\n']);
    for (const side of sides) await side.stop();
  }
  expect(installsOf(context, STAMPED.install)).toBe(1);
});

test('a copy is lent by moving it, and comes back without what a build did to it', async () => {
  const context = makeContext(makeRepository(STAMPING));
  const first = await startHead(context, {
    ...STAMPED,
    build: 'cd node_modules; mkdir .vite; echo stale > .vite/chunk; echo dirty > dep/code',
  });
  const inode = ({ checkout }) => fs.statSync(path.join(checkout.root, 'node_modules/dep')).ino;
  const lent = inode(first);
  fs.rmSync(path.join(first.checkout.root, 'node_modules/dep/stamp'));
  await first.stop();

  const second = await startHead(context, STAMPED);
  const files = fs.readdirSync(path.join(second.checkout.root, 'node_modules'), { recursive: true });
  expect(files.sort()).toEqual(['dep', 'dep/code', 'dep/stamp']);
  expect([inode(second), read(second.checkout.root, 'node_modules/dep/code')]).toEqual([lent, 'clean\n']);
});

test('shims and links that name the checkout follow it to the next', async () => {
  const install = `mkdir -p node_modules/.bin app/node_modules; ln -s "$PWD/lib" app/node_modules/lib
    printf '#!/bin/sh\\ncat "%s/app/node_modules/lib/word"' "$PWD" > node_modules/.bin/say; chmod +x node_modules/.bin/say`;
  const server = serverOf(`fs.readFileSync('said')`);
  const folder = makeRepository({ 'install.sh': install, 'server.js': server, 'lib/word': 'one', 'app/index.js': '' });
  const context = withManager(folder);
  const runbook = { ...AS_MANAGER, build: 'say > said' };
  expect(await answerOnce(context, runbook)).toBe('one');
  writeFiles(folder, { 'lib/word': 'two' });
  expect([await answerOnce(context, runbook), installsOf(context, runbook.install)]).toEqual(['two', 1]);
});

test.runIf(HAS_VENV)('a virtual environment works in the next checkout', async () => {
  const context = makeContext(makeRepository({ 'index.html': 'Hello', 'requirements.txt': '' }));
  const runbook = {
    install: 'python3 -m venv --without-pip .venv',
    build: '. .venv/bin/activate && python -c "import sys; print(sys.prefix)" > prefix',
    serve: { cmd: '.venv/bin/python -m http.server --bind 127.0.0.1 ${PORT}' },
  };
  await answerOnce(context, runbook);
  const { get, checkout } = await startHead(context, runbook);
  expect([await get('/prefix'), installsOf(context, runbook.install)]).toEqual([`${checkout.root}/.venv\n`, 1]);
});

test.each([
  ['writes outside the dependencies', 'sh install.sh && cat *.txt > generated'],
  ['edits a tracked file', 'sh install.sh && echo more >> server.js.map'],
  ['writes data', 'sh install.sh && touch ${DATA_DIR}/made'],
])('an install that %s runs every time', async (_, install) => {
  const context = makeContext(makeRepository({ ...STAMPING, 'source.txt': '', 'server.js.map': '' }));
  expect(await answerOnce(context, { ...SERVE, install })).not.toBe(await answerOnce(context, { ...SERVE, install }));
});

test('a damaged entry is installed again', async () => {
  const context = makeContext(makeRepository(STAMPING));
  const first = await answerOnce(context, STAMPED);
  for (const part of ['spare-1', 'original/node_modules/dep/code']) {
    fs.rmSync(path.join(context.cached('installs')[0], part), { recursive: true });
  }
  const second = await answerOnce(context, STAMPED);
  expect(second).not.toBe(first);
  expect(await answerOnce(context, STAMPED)).toBe(second);
});

test('over the limit, the least recently used install goes', async () => {
  const folder = makeRepository(STAMPING);
  // An entry is four items of a block each, twice over.
  const context = makeContext(folder, { LOOKSEE_INSTALL_CACHE_BYTES: String(2 * 2 * 4 * 4096) });
  const withLock = (content) => {
    writeFiles(folder, { 'package-lock.json': content });
    return answerOnce(context, STAMPED);
  };
  const [a, b] = [await withLock('a'), await withLock('b')];
  expect(await withLock('a')).toBe(a);
  await withLock('c');
  expect(context.cached('installs')).toHaveLength(2);
  expect(await withLock('a')).toBe(a);
  expect(await withLock('b')).not.toBe(b);
});

test('a cache folder that cannot be made is a clear defect', async () => {
  const blocked = path.join(makeProject({ file: '' }), 'file');
  const context = makeContext(makeRepository(STAMPING), { XDG_CACHE_HOME: blocked });
  await expect(startHead(context, STAMPED)).rejects.toMatchObject({
    defect: { hint: expect.stringContaining('XDG_CACHE_HOME') },
  });
});
