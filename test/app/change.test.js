import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { changedFiles, readFileAt, resolveChange } from '../../src/app/change.ts';
import { checkOut } from '../../src/app/checkout.ts';
import { openRepository } from '../../src/app/repository.ts';
import { LIMITS } from '../../src/core/limits.ts';
import { listUncommitted } from '../../src/host/uncommitted.ts';
import { makeContext } from '../support/context.js';
import { read, snapshot } from '../support/files.js';
import { commitAll, git } from '../support/git.js';
import { makeProject, writeFiles } from '../support/project.js';
import { makeRepository } from '../support/starting.js';

const resolve = (folder, options = {}) => resolveChange(makeContext(folder), options);
const idOf = (folder, ref = 'HEAD') => git(folder, 'rev-parse', ref).trim();
const defectOf = (folder, options) => resolve(folder, options).catch(({ defect }) => defect);

function commit(folder, files) {
  writeFiles(folder, files);
  commitAll(folder);
  return idOf(folder);
}

function cloneOf(origin, ...options) {
  const folder = makeProject();
  git(folder, 'clone', ...options, pathToFileURL(origin).href, '.');
  return folder;
}

/** On `feature`, which left `main` at `fork`; both have moved on since. */
function forked() {
  const folder = makeRepository({ a: '1' });
  const fork = commit(folder, { a: '2' });
  commit(folder, { later: 'on main' });
  git(folder, 'checkout', '-b', 'feature', fork);
  commit(folder, { b: '1' });
  return { folder, fork };
}

test('the head is the working tree, taken past a held lock without touching the index or a file', async () => {
  const folder = makeRepository({ '.gitignore': 'secret', edited: 'old', removed: '' });
  writeFiles(folder, { edited: 'staged' });
  git(folder, 'add', 'edited');
  writeFiles(folder, { edited: 'new', 'a new file': '', secret: '', '.git/index.lock': '' });
  fs.rmSync(path.join(folder, 'removed'));
  const outsideObjects = () => snapshot(folder).filter(([name]) => !name.startsWith('.git/objects'));
  const before = outsideObjects();
  const context = makeContext(folder);
  const change = await resolveChange(context, {});
  expect(outsideObjects()).toEqual(before);
  expect(change).toMatchObject({ base: { commit: idOf(folder) }, identical: false, projectPath: '' });
  expect(await changedFiles(context, change)).toEqual(['a new file', 'edited', 'removed']);
  expect(await readFileAt(context, change, change.head, 'edited')).toBe('new');
});

test('on the default branch, a clean tree is compared with the commit before, if there is one', async () => {
  const folder = makeProject({ a: '1' });
  git(folder, 'init', '--initial-branch=master');
  for (const prepare of [() => {}, () => commitAll(folder)]) {
    prepare();
    expect(await resolve(folder)).toEqual({ head: expect.anything(), identical: false, projectPath: '' });
  }
  const first = idOf(folder);
  commit(folder, { a: '2' });
  expect((await resolve(folder)).base).toMatchObject({ commit: first, label: `HEAD~1 (${first.slice(0, 7)})` });
  git(folder, 'checkout', '--detach');
  expect((await resolve(folder)).base.commit).toBe(first);
  git(folder, 'checkout', '-b', 'fresh');
  expect(await resolve(folder)).toEqual({ head: expect.anything(), identical: true, projectPath: '' });
});

test('elsewhere the base is the merge-base, also detached, for --commit, and in the middle of a merge', async () => {
  const { folder, fork } = forked();
  expect((await resolve(folder)).base).toMatchObject({ commit: fork, label: expect.stringContaining('with main') });
  git(folder, 'checkout', '--detach');
  expect((await resolve(folder)).base.commit).toBe(fork);
  git(folder, 'merge', '--no-commit', 'main');
  expect((await resolve(folder)).base.commit).toBe(idOf(folder, 'main'));
  const named = await resolve(folder, { commit: 'feature' });
  expect([named.head.commit, named.base.commit]).toEqual([idOf(folder, 'feature'), fork]);
  expect((await resolve(folder, { commit: 'main' })).base.commit).toBe(fork);
  expect((await resolve(folder, { base: 'main', commit: 'feature' })).base.commit).toBe(idOf(folder, 'main'));
});

test('the remote names the default branch, and the newer of its two copies counts', async () => {
  const origin = makeRepository({ a: '1' });
  git(origin, 'checkout', '-b', 'release/live');
  const pushed = commit(origin, { a: '2' });
  const folder = cloneOf(origin);
  const unpushed = commit(folder, { a: '3' });
  git(folder, 'checkout', '-b', 'feature');
  commit(folder, { b: '1' });
  expect((await resolve(folder)).base.commit).toBe(unpushed);
  git(folder, 'branch', '--force', 'release/live', 'origin/main');
  expect((await resolve(folder)).base.commit).toBe(pushed);
});

test('with no default branch, it says so and compares the latest change', async () => {
  const { folder, fork } = forked();
  git(folder, 'branch', '--move', 'main', 'stable');
  const context = makeContext(folder);
  commit(folder, { b: '2' });
  expect((await resolveChange(context, {})).base.commit).toBe(idOf(folder, 'HEAD~1'));
  expect(context.said('warning')).toEqual([expect.stringContaining('--base')]);
  git(folder, 'config', 'init.defaultBranch', 'stable');
  expect((await resolve(folder)).base.commit).toBe(fork);
});

test.each([
  ['of one branch', ['--branch=feature']],
  ['of all branches', ['--branch=feature', '--no-single-branch']],
  ['of the default branch', ['--branch=main']],
])('a shallow clone %s is told the command that mends it', async (_, options) => {
  const { folder: origin, fork } = forked();
  const folder = cloneOf(origin, '--depth=1', ...options);
  const { code, hint } = await defectOf(folder);
  expect(code).toBe('git_failed');
  git(folder, .../`git ([^`]+)`/.exec(hint)[1].split(' '));
  expect((await resolve(folder)).base.commit).toBe(fork);
});

test.each(['--output=x', '-h', 'nowhere', 'HEAD\nHEAD', '@{upstream}', 'HEAD:a', ''])(
  'the ref %j is refused as text',
  async (base) => {
    expect((await defectOf(makeRepository({ a: '1' }), { base })).message).toContain('names no commit');
  },
);

test('conflict markers, unrelated histories and a plain folder each get their own message', async () => {
  const { folder } = forked();
  commit(folder, { later: 'on feature' });
  expect(() => git(folder, 'merge', 'main')).toThrow();
  expect((await defectOf(folder)).message).toBe('later still has the markers of a merge conflict.');
  writeFiles(folder, { later: 'resolved, not yet added' });
  expect((await resolve(folder)).base.commit).toBe(idOf(folder, 'main'));
  commitAll(folder);
  git(folder, 'checkout', '--orphan', 'apart');
  commitAll(folder);
  expect((await defectOf(folder)).message).toContain('shares no history');
  expect((await defectOf(makeProject())).hint).toContain('--base-url');
});

test('a project within a repository reads from its own folder, also when called from a hook', async () => {
  const folder = makeRepository({ 'apps/web/page': 'old', 'lib/code': 'old' });
  writeFiles(folder, { 'apps/web/page': 'new', 'lib/code': 'new' });
  const context = makeContext(path.join(folder, 'apps/web'), { GIT_DIR: '.git', GIT_INDEX_FILE: '.git/index' });
  const change = await resolveChange(context, {});
  expect([change.projectPath, await changedFiles(context, change)]).toEqual(['apps/web', ['page', '../../lib/code']]);
  const texts = ['page', '../../lib/code', 'none', '..', '../../../out'].map((file) =>
    readFileAt(context, change, change.base, file),
  );
  expect(await Promise.all(texts)).toEqual(['old', 'old', undefined, undefined, undefined]);
});

test.each(['--assume-unchanged', '--skip-worktree'])('an edit counts in a file that is marked %s', async (mark) => {
  const folder = makeRepository({ 'é a': '1', b: '1' });
  git(folder, 'update-index', mark, 'é a', 'b');
  writeFiles(folder, { 'é a': '22' });
  const context = makeContext(folder);
  expect(await changedFiles(context, await resolveChange(context, {}))).toEqual(['é a']);
  const { files } = await listUncommitted(context, await openRepository(context));
  expect(files.map(({ file }) => path.basename(file))).toEqual(['é a']);
  expect(git(folder, 'status', '--porcelain')).toBe('');
});

test('a large uncommitted file reaches the head, and no version of it is stored in git', async () => {
  const folder = makeRepository({ 'tracked.db': 'small' });
  const context = makeContext(folder);
  const stored = () => git(folder, 'cat-file', '--batch-all-objects', '--batch-check=%(objectsize)').split('\n');
  const trees = new Set();
  for (const letter of 'ab') {
    const large = letter.repeat(LIMITS.snapshotFileBytes.value + 1);
    writeFiles(folder, { 'new, é/film.mp4': large, 'tracked.db': large });
    const change = await resolveChange(context, {});
    trees.add(change.head.tree).add((await resolveChange(context, {})).head.tree);
    const [head, base] = await Promise.all([change.head, change.base].map((one) => checkOut(context, change, one)));
    expect(['new, é/film.mp4', 'tracked.db'].every((file) => read(head.root, file) === large)).toBe(true);
    expect(fs.readdirSync(base.root)).toEqual(['.git', 'tracked.db']);
  }
  expect([trees.size, stored().filter((size) => size > 1000)]).toEqual([2, []]);
});
