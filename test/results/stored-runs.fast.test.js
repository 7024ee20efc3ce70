import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { RunStore } from '../../src/store/runs.ts';
import { deadPid } from '../support/processes.js';
import { makeProject } from '../support/project.js';
import { makeRun, runId } from '../support/stored-runs.js';

describe('the store', () => {
  test("keeps the newest 20 runs, any in progress, and Verfix's", async () => {
    const root = makeProject({ [`runs/${runId(0)}.json`]: {}, [`runs/${runId(2)}_trace.zip`]: '' });
    const store = new RunStore(root);
    await store.write(makeRun(1, { status: 'running' }));
    for (let number = 2; number <= 25; number++) await store.write(makeRun(number));
    await store.prune();
    const newest = Array.from({ length: 20 }, (_, index) => 25 - index);
    expect(await store.ids()).toEqual([...newest, 1, 0].map(runId));
  });

  test('reads a run whose process died as interrupted', async () => {
    const store = new RunStore(makeProject());
    await store.write(makeRun(1, { status: 'running', pid: deadPid() }));
    await store.write(makeRun(2, { status: 'running' }));
    const defects = [{ code: 'interrupted' }];
    expect(await store.read(runId(1))).toMatchObject({ status: 'interrupted', verdict: 'unverified', defects });
    expect((await store.read(runId(2))).status).toBe('running');
  });

  test("a run from before the machine's start is interrupted, whoever has its process's number now", async () => {
    const store = new RunStore(makeProject());
    await store.write(makeRun(1, { status: 'running' }));
    fs.utimesSync(path.join(store.folder(runId(1)), 'run.json'), 1, 1);
    expect((await store.read(runId(1))).status).toBe('interrupted');
  });

  test('refuses a format that it does not know', async () => {
    const store = new RunStore(makeProject());
    await store.write(makeRun(1, { formatVersion: 99 }));
    await expect(store.read(runId(1))).rejects.toThrow('format 99');
  });
});
