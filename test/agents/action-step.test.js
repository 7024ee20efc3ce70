// What the action's step does before it calls Looksee. pull-request.test.js runs the two together.
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { packagePath } from '../../src/host/installation.ts';
import { read } from '../support/files.js';
import { commitAll, git } from '../support/git.js';
import { makeProject } from '../support/project.js';
import { makeRepository } from '../support/starting.js';
import { runWithInput } from './shop.js';

const RECORDERS = {
  'bin/looksee.js': `fs = require('node:fs'); fs.writeFileSync(process.env.RUNNER_TEMP + '/asked', process.argv.join(' ')); console.log('{}');`,
  'git-lfs': '#!/bin/sh\necho "$* $(git config --get-regexp extraheader)" >> "$RUNNER_TEMP/lfs"',
  asked: '',
  lfs: '',
};

function history(files) {
  const cwd = makeRepository(files);
  commitAll(cwd);
  commitAll(cwd);
  return { cwd, commits: git(cwd, 'rev-list', '--reverse', 'HEAD').trim().split('\n') };
}

async function step(cwd, event) {
  const temp = makeProject(RECORDERS);
  fs.chmodSync(path.join(temp, 'git-lfs'), 0o755);
  const env = {
    PATH: `${temp}:${process.env.PATH}`,
    GITHUB_ACTION_PATH: temp,
    GITHUB_OUTPUT: path.join(temp, 'output'),
    GITHUB_STEP_SUMMARY: path.join(temp, 'summary'),
    GITHUB_SERVER_URL: 'https://github.test',
    GITHUB_TOKEN: 'made-up',
    GITHUB_REF: 'refs/heads/main',
    DEFAULT_BRANCH: 'main',
    RUNNER_TEMP: temp,
    ...event,
  };
  const { exit, stderr } = await runWithInput(['bash', packagePath('scripts/action-verify.sh')], { cwd, env });
  expect(exit, stderr).toBe(0);
  const [asked, output, lfs] = ['asked', 'output', 'lfs'].map((name) => read(temp, name));
  return { asked, output, base: /--base=(\S+)/.exec(asked)?.[1], lfs: [...new Set(lfs.split('\n').filter(Boolean))] };
}

test('a push to the default branch is compared with what it replaced, and a merge queue with its base', async () => {
  const { cwd, commits } = history();
  const [first, second] = commits;
  expect(await step(cwd, { PUSH_BEFORE: first })).toMatchObject({ base: first, lfs: [] });
  expect((await step(cwd, { PUSH_BEFORE: first, INPUT_BASE: second })).base).toBe(second);
  expect((await step(cwd, { MERGE_QUEUE_BASE: first })).base).toBe(first);
  for (const event of [{ PUSH_BEFORE: '0'.repeat(40) }, { PUSH_BEFORE: first, GITHUB_REF: 'refs/heads/work' }]) {
    expect(await step(cwd, event)).toMatchObject({ asked: expect.stringContaining('verify'), base: undefined });
  }
});

test('what a forced push replaced is fetched', async () => {
  const { cwd: origin, commits } = history();
  git(origin, 'reset', '--hard', commits[0]);
  const cwd = makeProject();
  git(cwd, 'clone', pathToFileURL(origin).href, '.');
  expect((await step(cwd, { PUSH_BEFORE: commits[2] })).base).toBe(commits[2]);
  expect(git(cwd, 'cat-file', '-t', commits[2])).toBe('commit\n');
});

test('pull_request_target is unverified unless the checkout holds the pull request', async () => {
  const { cwd, commits } = history();
  const event = {
    GITHUB_EVENT_NAME: 'pull_request_target',
    PULL_REQUEST_BASE: commits[0],
    PULL_REQUEST_HEAD: commits[2],
  };
  expect((await step(cwd, event)).base).toBe(commits[0]);
  git(cwd, 'switch', '--detach', commits[0]);
  expect(await step(cwd, event)).toMatchObject({ asked: '', output: 'exit-code=2\nverdict=unverified\n' });
});

test("both sides' LFS files are fetched, with one login that is for GitHub alone and is not stored", async () => {
  const { cwd, commits } = history({ 'pictures/.gitattributes': '*.png filter=lfs', 'web/page': '' });
  const fetches = (header, ...sides) =>
    sides.map((commit) => `fetch origin ${commit} http.https://github.test/.extraheader ${header}`);
  const own = `Authorization: Basic ${btoa('x-access-token:made-up')}`;
  const app = path.join(cwd, 'web');
  expect((await step(app, { PUSH_BEFORE: commits[0] })).lfs).toEqual(fetches(own, commits[2], commits[0]));
  expect(read(cwd, '.git/config')).not.toContain('extraheader');
  git(cwd, 'config', 'http.https://github.test/.extraheader', 'Kept: 1');
  expect((await step(app)).lfs).toEqual(fetches('Kept: 1', commits[2], commits[1]));
});
