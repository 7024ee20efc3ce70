import fs from 'node:fs/promises';
import path from 'node:path';
import { expect, test } from 'vitest';
import { HookRecords } from '../../src/store/hook-records.ts';
import { makeProject } from '../support/project.js';

test('a decision is stored under the key `holds`, and is read back only for its own tree', async () => {
  const workDir = makeProject();
  const [records, file] = [new HookRecords(workDir), path.join(workDir, 'hook', 'verdict.json')];
  const rest = { passed: false, account: 'It failed.', command: 'looksee show' };
  await records.keepDecision('tree', { blocks: true, ...rest });
  expect(JSON.parse(await fs.readFile(file, 'utf8'))).toEqual({ formatVersion: 1, holds: true, ...rest, key: 'tree' });
  expect(await records.decision('tree')).toEqual({ blocks: true, ...rest });
  expect(await records.decision('another tree')).toBeUndefined();

  for (const damaged of ['{"formatVersion":', 'null', '{"formatVersion":1,"key":"tree"}']) {
    await fs.writeFile(file, damaged);
    expect(await records.decision('tree')).toBeUndefined();
  }
});
