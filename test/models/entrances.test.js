import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { PAIRS } from '../../eval/pairs.js';
import { greenProject } from '../support/flows.js';
import { commitAll, git } from '../support/git.js';
import { judging, scriptedModel } from '../support/model.js';
import { BIN, looksee, makeProject } from '../support/project.js';

test('a strict run loads no model SDK, and a judged one prints one JSON document', async (context) => {
  const { env } = await scriptedModel(context, [judging('pass')], 'openai');
  const folder = await greenProject();
  const loadsSdk = async (...flags) => {
    const { json, stderr } = await looksee(folder, ['run', ...flags], { ...env, NODE_DEBUG: 'esm' });
    return [json.verdict, stderr.includes('/@ai-sdk/')];
  };
  expect(await loadsSdk()).toEqual(['passed', false]);
  expect(await loadsSdk('--criteria', 'It greets', '--criteria', 'It is calm')).toEqual(['passed', true]);
});

test('--yes does not approve a run-book that a model drafted', async (context) => {
  const draft = { reason: 'It is a Go server.', install: '', build: [], serve: 'touch "$MARK"' };
  const { env, requests } = await scriptedModel(context, [{ answer: draft }]);
  const folder = makeProject({ 'go.mod': 'module shop', '.env': 'WORD=unsendable' });
  git(folder, 'init');
  commitAll(folder);
  const MARK = path.join(folder, 'ran');
  const { exit, json } = await looksee(folder, ['setup', '--yes', '--json'], { ...env, MARK });
  expect([exit, json.proposal.runbook.serve.cmd, fs.existsSync(MARK)]).toEqual([2, draft.serve, false]);
  expect(requests[0].text).toContain('module shop');
  expect(requests[0].text).not.toContain('unsendable');
});

test('the judge’s evaluation scores a model against the labels', async (context) => {
  expect(PAIRS.filter(({ label }) => label === 'fail').length).toBeGreaterThanOrEqual(20);
  expect(PAIRS.filter(({ label }) => label === 'pass').length).toBeGreaterThanOrEqual(20);
  const { env } = await scriptedModel(context, [judging('pass')]);
  const options = { env: { ...process.env, ...env } };
  const { stdout } = await promisify(execFile)(
    process.execPath,
    [path.resolve(BIN, '../../eval/judge.js'), '2'],
    options,
  );
  expect(stdout).toContain('2 pairs: 1 right, 1 false passes, 0 false alarms, 0 left to a person');
});
