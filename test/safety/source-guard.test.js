import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { locateProject } from '../../src/config/project.ts';
import { findRepository } from '../../src/host/git.ts';
import { checkSourceEdits } from '../../src/pipeline/source-guard.ts';
import { removeBaseline } from '../../src/store/baseline.ts';
import { makeContext } from '../support/context.js';
import { read } from '../support/files.js';
import { commitAll, git } from '../support/git.js';
import { makeProject, writeFiles } from '../support/project.js';
import { makeRepository } from '../support/starting.js';

const APP = { 'app.js': 'one' };

async function check(cwd, options = {}, config = undefined) {
  const context = makeContext(cwd);
  const project = await locateProject(cwd, config);
  return checkSourceEdits(context, project, await findRepository(context), {
    policy: 'warn',
    reset: false,
    ...options,
  });
}

const edited = async (...args) => (await check(...args)).changes.files.map((file) => file.path);

test('the first run takes a baseline, which git does not see', async () => {
  const root = makeRepository(APP);
  writeFiles(root, { 'app.js': 'two' });
  expect(await check(root)).toEqual({
    changes: { status: 'ok', baseline_captured: true, files: [], project_count: 0, config_count: 0 },
  });
  expect(JSON.parse(read(root, '.looksee/verify-baseline.json'))).toEqual({
    head: git(root, 'rev-parse', 'HEAD').trim(),
    files: { 'app.js': 'ad782ecdac770fc6eb9a62e44f90873fb97fb26b' },
  });
  expect(git(root, 'status', '--porcelain')).toBe(' M app.js\n');
  expect((await check(root)).changes).toMatchObject({ baseline_captured: false, files: [] });
});

test('the policy decides what a project edit does', async () => {
  const root = makeRepository(APP);
  await check(root);
  writeFiles(root, { 'app.js': 'two', 'AGENTS.md': 'notes' });
  expect((await check(root)).finding).toMatchObject({
    code: 'source_edit_warning',
    blocking: false,
    files: ['app.js'],
  });
  expect((await check(root, { policy: 'block' })).finding).toMatchObject({
    code: 'source_edit_blocked',
    blocking: true,
  });
  const { changes, finding } = await check(root, { policy: 'off' });
  expect([changes.project_count, changes.config_count, finding]).toEqual([1, 1, undefined]);
});

test("edits to the check's own files, reports and dependencies block nothing", async () => {
  const root = makeRepository(APP);
  await check(root);
  const names = [
    'looksee.config.json',
    'verfix.config.js',
    'a/CLAUDE.md',
    '.cursor/a',
    '.github/instructions/b',
    'e.json',
  ];
  writeFiles(root, Object.fromEntries([...names, 'out.xml', 'node_modules/a/b.js'].map((name) => [name, 'x'])));
  const { changes, finding } = await check(root, { policy: 'block', outputs: ['out.xml'] }, 'e.json');
  expect([changes.project_count, changes.config_count, finding]).toEqual([0, names.length, undefined]);
});

test('renames, deletions, links and odd names are listed as they are', async () => {
  const root = makeRepository({ 'old.js': 'a', 'gone.js': 'b' });
  await check(root);
  git(root, 'mv', 'old.js', 'new  "é".js');
  fs.rmSync(path.join(root, 'gone.js'));
  fs.symlinkSync('nowhere', path.join(root, 'link'));
  writeFiles(root, { 'two\nlines.js': 'c' });
  expect(await edited(root)).toEqual(['gone.js', 'link', 'new  "é".js', 'old.js', 'two\nlines.js']);
  await check(root, { reset: true });
  expect(await edited(root)).toEqual([]);
});

test('an edit that was undone is no edit, even if it was staged', async () => {
  const root = makeRepository(APP);
  await check(root);
  writeFiles(root, { 'app.js': 'two', 'new.js': 'x' });
  git(root, 'add', '--all');
  expect(await edited(root)).toEqual(['app.js', 'new.js']);
  writeFiles(root, { 'app.js': 'one' });
  fs.rmSync(path.join(root, 'new.js'));
  expect(await edited(root)).toEqual([]);
});

test('taking back the change under test is an edit', async () => {
  const root = makeRepository(APP);
  writeFiles(root, { 'app.js': 'two', 'new.js': 'x' });
  await check(root);
  writeFiles(root, { 'app.js': 'one' });
  fs.rmSync(path.join(root, 'new.js'));
  expect(await edited(root)).toEqual(['app.js', 'new.js']);
});

test('a repository with no commit is guarded', async () => {
  const root = makeProject({ 'app.js': 'one', 'same.js': 'x' });
  git(root, 'init');
  await check(root);
  writeFiles(root, { 'app.js': 'two' });
  expect(await edited(root)).toEqual(['app.js']);
});

test('a project in a subfolder, reached through a link, gets paths from its own folder', async () => {
  const root = makeRepository({ 'web/app.js': 'a', 'ui/button.js': 'b' });
  const link = path.join(makeProject(), 'link');
  fs.symlinkSync(path.join(root, 'web'), link);
  await check(link);
  writeFiles(root, { 'web/app.js': 'c', 'ui/button.js': 'd' });
  expect(await edited(link)).toEqual(['../ui/button.js', 'app.js']);
});

test.each([
  ['a commit', commitAll],
  ['a pass', async (root) => removeBaseline((await locateProject(root)).workDir)],
  ['a cut-off baseline', (root) => writeFiles(root, { '.looksee/verify-baseline.json': '{"head' })],
  ['a baseline of the wrong shape', (root) => writeFiles(root, { '.looksee/verify-baseline.json': '[]' })],
])('%s starts a new baseline', async (_, happen) => {
  const root = makeRepository(APP);
  await check(root);
  writeFiles(root, { 'app.js': 'two' });
  await happen(root);
  expect((await check(root)).changes).toMatchObject({ baseline_captured: true, files: [] });
});

test('the list is bounded and the counts are true', async () => {
  const root = makeRepository(APP);
  await check(root);
  writeFiles(root, Object.fromEntries(Array.from({ length: 300 }, (_, index) => [`src/${index}.js`, 'x'])));
  const { changes } = await check(root);
  expect([changes.files.length, changes.project_count, changes.note]).toEqual([10, 300, '10 of 300 files are listed.']);
});

test('runs at once leave one whole baseline', async () => {
  const root = makeRepository(APP);
  writeFiles(root, { 'app.js': 'two' });
  const results = await Promise.all(Array.from({ length: 8 }, () => check(root, { policy: 'block' })));
  expect(results.flatMap(({ changes, finding }) => finding ?? changes.note ?? [])).toEqual([]);
  expect(fs.readdirSync(path.join(root, '.looksee'))).toEqual(['.gitignore', 'verify-baseline.json']);
});

test('when git fails, a warning guard says so and a blocking guard refuses', async () => {
  const root = makeRepository(APP);
  writeFiles(root, { '.git/index': 'damaged' });
  expect((await check(root)).changes.note).toMatch(/could not be checked.*index/);
  await expect(check(root, { policy: 'block' })).rejects.toMatchObject({ defect: { code: 'run_failed' } });
});
