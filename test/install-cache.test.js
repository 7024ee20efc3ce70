import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { read } from './support/files.js';
import { makeProject, writeFiles } from './support/project.js';
import { makeContext, makeRepository, SERVE, serverOf, startHead } from './support/starting.js';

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
  const folder = makeRepository({ ...STAMPING, 'package.json': { dependencies: { local: 'file:./local' } } });
  const context = makeContext(folder);
  const stamps = [await answerOnce(context, STAMPED)];
  writeFiles(folder, { 'page.html': 'new' });
  expect(await answerOnce(context, STAMPED)).toBe(stamps[0]);
  for (const input of ['package-lock.json', 'patches/dep.patch', 'local/index.js', 'install.sh']) {
    writeFiles(folder, { [input]: `${STAMPING['install.sh']} # edited` });
    stamps.push(await answerOnce(context, STAMPED));
  }
  expect(new Set(stamps).size).toBe(5);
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
  const context = makeContext(folder);
  const runbook = { ...STAMPED, build: 'say > said' };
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
