import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { fillFromCopy } from '../../src/app/databases/empty-copies.ts';
import { read } from '../support/files.js';
import { makeProject, writeFiles } from '../support/project.js';

test("a database's files are made once for each key, and what a side writes stays its own", async () => {
  const env = { XDG_CACHE_HOME: makeProject({ 'looksee/databases/1-old/data': '' }) };
  let made = 0;
  const filled = async (key) => {
    const folder = makeProject();
    await fillFromCopy(env, key, folder, async () => writeFiles(folder, { 'data/table': `empty ${++made}` }));
    const first = read(folder, 'data/table');
    writeFiles(folder, { 'data/table': 'a row' });
    return first;
  };
  expect([await filled('a'), await filled('a'), await filled('a'), await filled('b')]).toEqual([
    'empty 1',
    'empty 1',
    'empty 1',
    'empty 2',
  ]);
  expect(fs.readdirSync(path.join(env.XDG_CACHE_HOME, 'looksee/databases'))).toHaveLength(2);
});
