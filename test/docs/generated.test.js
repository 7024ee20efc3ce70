import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { packagePath } from '../../src/host/installation.ts';
import { read } from '../support/files.js';
import { makeProject } from '../support/project.js';

function check(root) {
  return spawnSync(process.execPath, [path.join(root, 'scripts/generate.js'), '--check'], { encoding: 'utf8' });
}

test('the JSON Schema and the reference are current', () => {
  expect(check(packagePath())).toMatchObject({ status: 0, stderr: '' });
});

test('--check names a stale file and leaves it as it is', () => {
  const copy = makeProject();
  for (const name of [
    'src',
    'scripts',
    'docs',
    'package.json',
    'biome.json',
    'biome.layers.json',
    '.gitignore',
    'looksee.schema.json',
    'llms.txt',
  ]) {
    fs.cpSync(packagePath(name), path.join(copy, name), { recursive: true });
  }
  fs.writeFileSync(path.join(copy, 'docs/reference.md'), 'Old.');
  fs.symlinkSync(packagePath('node_modules'), path.join(copy, 'node_modules'));
  expect(check(copy)).toMatchObject({ status: 1, stderr: expect.stringMatching(/^docs\/reference.md is stale/) });
  expect(read(copy, 'docs/reference.md')).toBe('Old.');
});
