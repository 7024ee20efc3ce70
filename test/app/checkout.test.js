import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { resolveChange } from '../../src/app/change.ts';
import { checkOut } from '../../src/app/checkout.ts';
import { includedFilesDigest } from '../../src/app/included-files.ts';
import { makeContext } from '../support/context.js';
import { read, snapshot } from '../support/files.js';
import { commitAll, git } from '../support/git.js';
import { makeProject, writeFiles } from '../support/project.js';
import { makeRepository } from '../support/starting.js';

async function sidesOf(context) {
  const change = await resolveChange(context, {});
  const [base, head] = await Promise.all([change.base, change.head].map((side) => checkOut(context, change, side)));
  return { base, head };
}

test.each(['sha1', 'sha256'])('each side is a clean %s repository, and the user’s gains nothing', async (format) => {
  const folder = makeRepository({ 'web/page': 'old' }, `--object-format=${format}`);
  git(folder, 'tag', '--annotate', '--message=First', 'v1');
  for (const hook of ['post-checkout', 'post-index-change', 'reference-transaction']) {
    fs.writeFileSync(path.join(folder, '.git/hooks', hook), `#!/bin/sh\ntouch "${folder}/ran"`, { mode: 0o755 });
  }
  writeFiles(folder, { 'web/page': 'new' });
  const outsideObjects = () => snapshot(folder).filter(([name]) => !name.startsWith('.git/objects'));
  const before = outsideObjects();
  const context = makeContext(path.join(folder, 'web'));
  const { base, head } = await sidesOf(context);

  expect([read(base.folder, 'page'), read(head.folder, 'page')]).toEqual(['old', 'new']);
  expect([base, head].map(({ root }) => git(root, 'status', '--porcelain'))).toEqual(['', '']);
  expect([git(base.root, 'describe'), git(head.root, 'describe')]).toEqual(['v1\n', expect.stringMatching(/^v1-1-/)]);
  expect(outsideObjects()).toEqual(before);
  for (const side of [base, head]) await side[Symbol.asyncDispose]();
  expect(context.cached('work')).toEqual([]);
});

test('.worktreeinclude copies the ignored files that it names, and never a link', async () => {
  const folder = makeRepository({
    '.gitignore': '.env*\ndata\nnode_modules\nother.log',
    '.worktreeinclude': '.env*\ndata/\nnotes.txt',
  });
  const context = makeContext(folder);
  expect(await includedFilesDigest(context)).toBe('');
  const outside = makeProject({ real: 'LINKED=1' });
  const files = ['.env', 'new/.env', 'data/db/rows', 'node_modules/dep/.env', 'other.log', 'notes.txt', 'new/page'];
  writeFiles(folder, Object.fromEntries(files.map((name) => [name, name])));
  fs.symlinkSync(path.join(outside, 'real'), path.join(folder, '.env.local'));

  const { base } = await sidesOf(context);
  expect(base.copied).toEqual(['.env', '.env.local', 'data/db/rows', 'new/.env']);
  expect(read(base.root, '.env.local')).toBe('LINKED=1');
  expect(fs.lstatSync(path.join(base.root, '.env.local')).isFile()).toBe(true);
  const digest = await includedFilesDigest(context);
  writeFiles(outside, { real: 'LINKED=2' });
  expect(await includedFilesDigest(context)).not.toBe(digest);
});

test('a file that the base still tracks is not replaced by the ignored one', async () => {
  const folder = makeRepository({ '.env': 'committed' });
  git(folder, 'rm', '--cached', '.env');
  writeFiles(folder, { '.env': 'private', '.gitignore': '.env', '.worktreeinclude': '.env' });
  const { base, head } = await sidesOf(makeContext(folder));
  expect([read(base.root, '.env'), base.copied, read(head.root, '.env')]).toEqual(['committed', [], 'private']);
});

test('submodules come from the user’s own, with their uncommitted edits', async () => {
  const folder = makeRepository();
  git(folder, '-c', 'protocol.file.allow=always', 'submodule', 'add', makeRepository({ code: 'old' }), 'vendor/lib');
  commitAll(folder);
  writeFiles(folder, { 'vendor/lib/code': 'edited' });
  const context = makeContext(folder);
  const { base, head } = await sidesOf(context);
  expect([base, head].map(({ root }) => read(root, 'vendor/lib/code'))).toEqual(['old', 'edited']);
  expect(git(head.root, 'status', '--porcelain')).toBe('');

  const clone = makeProject();
  git(clone, 'clone', folder, '.');
  const inClone = makeContext(clone);
  await sidesOf(inClone);
  expect(inClone.said('warning')).toEqual([expect.stringContaining('git submodule update')]);

  git(folder, 'update-index', '--cacheinfo', `160000,${'1'.repeat(40)},vendor/lib`);
  const lacking = { tree: git(folder, 'write-tree').trim(), label: 'lacking' };
  await expect(checkOut(context, { projectPath: '' }, lacking)).rejects.toThrow('vendor/lib lacks the commit 1111111');
});

test('the repository’s filters apply, as LFS needs, and one that is absent or fails is reported', async () => {
  const folder = makeRepository({ '.gitattributes': '*.bin filter=lfs', 'picture.bin': 'pointer' });
  const context = makeContext(folder);
  const change = await resolveChange(context, {});
  const picture = async () => read((await checkOut(context, change, change.head)).root, 'picture.bin');
  expect([await picture(), context.said('warning')]).toEqual(['pointer', [expect.stringContaining('git lfs')]]);
  git(folder, 'config', 'filter.lfs.smudge', 'tr a-z A-Z');
  expect(await picture()).toBe('POINTER');
  git(folder, 'config', 'filter.lfs.smudge', 'false');
  git(folder, 'config', 'filter.lfs.required', 'true');
  await expect(picture()).rejects.toMatchObject({ defect: { hint: expect.stringContaining('git lfs fetch') } });
  expect(context.cached('work')).toHaveLength(2);
});

test('a sparse, partial or linked working tree gives whole sides', async () => {
  const origin = makeRepository({ 'web/page': 'old', 'lib/code': 'kept' });
  writeFiles(origin, { 'web/page': 'new' });
  commitAll(origin);
  git(origin, 'config', 'uploadpack.allowFilter', 'true');
  const [clone, linked] = [makeProject(), makeProject()];
  git(clone, 'clone', '--filter=blob:none', '--sparse', pathToFileURL(origin).href, '.');
  git(clone, 'sparse-checkout', 'set', 'web');
  git(origin, 'worktree', 'add', '--detach', linked);
  for (const folder of [clone, linked]) {
    const { base, head } = await sidesOf(makeContext(folder));
    expect([read(base.root, 'web/page'), read(head.root, 'lib/code')]).toEqual(['old', 'kept']);
  }
});

test('a dead process’s folder is swept, a living one’s stays, and a pruned snapshot is explained', async () => {
  const context = makeContext(makeRepository({ a: '' }));
  const change = await resolveChange(context, {});
  const living = await checkOut(context, change, change.head);
  const work = path.dirname(path.dirname(living.root));
  writeFiles(work, { [`${spawnSync('true').pid}-abc/repo/a`]: '' });
  const pruned = { tree: '2'.repeat(40), label: 'working tree' };
  await expect(checkOut(context, change, pruned)).rejects.toThrow('Git no longer has the files of working tree.');
  expect(context.cached('work')).toEqual([path.dirname(living.root)]);
});
