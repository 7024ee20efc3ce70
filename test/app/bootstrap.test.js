import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { resolveChange } from '../../src/app/change.ts';
import { locateProject } from '../../src/config/project.ts';
import { bootstrapTurnedOffBy } from '../../src/config/user-settings.ts';
import { Deployments } from '../../src/pipeline/runbook/deployments.ts';
import { serveInPlace } from '../../src/pipeline/runbook/serve-in-place.ts';
import { runbookStatus } from '../../src/pipeline/runbook/status.ts';
import { makeContext } from '../support/context.js';
import { read, snapshot } from '../support/files.js';
import { commitAll, git } from '../support/git.js';
import { makeProject, writeFiles } from '../support/project.js';
import { makeServerRepository, RUNBOOK, SCRIPTS } from '../support/servers.js';
import { realAddress } from '../support/starting.js';

const DISABLED = { LOOKSEE_DISABLE_RUNBOOK_BOOTSTRAP: '1' };

const answerOf = async ({ app }, route = '/') => (await fetch(await realAddress(app, route))).json();
const defectOf = (work) =>
  work.then(
    () => undefined,
    ({ defect }) => defect,
  );

async function makeCase(committed, edits = {}) {
  const folder = makeServerRepository(committed);
  writeFiles(folder, edits);
  const project = await locateProject(folder);
  const counter = makeProject({ builds: '' });
  const shared = { BUILD_COUNT: path.join(counter, 'builds') };
  const context = makeContext(folder, shared);
  return {
    folder,
    project,
    context,
    builds: () => read(counter, 'builds').length,
    state: async (config = {}) => (await runbookStatus(context, project, config)).state,
    /** Opens the deployments for as long as `use` takes. */
    async open({ config = {}, baseConfig, env } = {}, use = async (opened) => opened) {
      const change = await resolveChange(context, {});
      const input = { project, config, baseConfig, change };
      const opened = await Deployments.open(makeContext(folder, { ...shared, ...env }), input);
      try {
        return await use(opened);
      } finally {
        await opened[Symbol.asyncDispose]();
      }
    },
  };
}

const sideAnswer = (side) => async (opened) => answerOf(await opened.start(side));

test('a run derives and proves a run-book once, touches nothing tracked, and builds base only when asked', async () => {
  const { folder, open, state, builds } = await makeCase({}, { 'page.txt': 'second' });
  expect(await state()).toBe('not_set_up');
  const opened = await open({}, async (deployments) => {
    expect(await sideAnswer('head')(deployments)).toMatchObject({ mode: 'production', page: 'second' });
    expect(builds()).toBe(1);
    expect(await sideAnswer('base')(deployments)).toMatchObject({ page: 'first' });
    return deployments;
  });
  const [finding] = opened.findings;
  expect(finding).toMatchObject({ code: 'runbook_bootstrapped', blocking: false });
  expect(finding.files.map((file) => fs.existsSync(path.join(folder, file)))).toEqual([true, true]);
  expect(git(folder, 'status', '--porcelain')).toBe(' M page.txt\n');
  expect(await state()).toBe('derived');
  expect(await open()).toMatchObject({ findings: [], inputsKey: opened.inputsKey, areApart: true });
});

test('a proof lapses when scripts, lockfile or run-book change, and comes back with them', async () => {
  const { folder, open, state } = await makeCase(
    { 'yarn.lock': 'one\n', '.gitignore': 'package-lock.json' },
    { 'package-lock.json': {} },
  );
  const config = { runbook: RUNBOOK };
  expect(await state(config)).toBe('not_proven');
  expect((await open({ config })).findings).toHaveLength(1);
  expect(await state(config)).toBe('set_up');
  expect(await state({ runbook: { ...RUNBOOK, cwd: '.' } })).toBe('not_proven');
  for (const edit of [{ 'yarn.lock': 'two' }, { 'package.json': { scripts: { ...SCRIPTS, build: 'true' } } }]) {
    writeFiles(folder, edit);
    expect(await state(config)).toBe('not_proven');
    git(folder, 'checkout', '.');
    expect(await state(config)).toBe('set_up');
  }
});

test("a change that breaks the build is head's failure, not a reason for the development server", async () => {
  const { open, state } = await makeCase({}, { 'page.txt': 'broken' });
  await open({}, async (opened) => {
    expect((await opened.start('head')).failure).toMatchObject({ stage: 'build', class: 'deliverable' });
    expect(await sideAnswer('base')(opened)).toMatchObject({ mode: 'production' });
  });
  expect(await state()).toBe('derived');
});

test('a build that the machine breaks falls back, on both sides, and is not tried again', async () => {
  const { open, builds } = await makeCase({}, { 'page.txt': 'second' });
  const env = { OFFLINE: '1' };
  await open({ env }, async (opened) => {
    expect(opened.findings[0].summary).toContain('after `npm run build` failed');
    expect(await sideAnswer('base')(opened)).toMatchObject({ mode: 'dev', page: 'first' });
  });
  expect(await open({ env }, sideAnswer('head'))).toMatchObject({ mode: 'dev' });
  expect(builds()).toBe(1);
});

test('a passing fault of the machine does not retire a production build that has started before', async () => {
  const { open } = await makeCase();
  await open();
  expect(await open({ env: { OFFLINE: '1' } }, sideAnswer('head'))).toMatchObject({ mode: 'dev' });
  expect(await open({}, sideAnswer('head'))).toMatchObject({ mode: 'production' });
});

test('a change that misspells the build script does not reach the development server', async () => {
  const { open } = await makeCase({}, { 'package.json': { scripts: { ...SCRIPTS, build: 'nodee build.js' } } });
  expect(await open({}, (opened) => opened.start('head'))).toHaveProperty('failure.stage', 'build');
});

test('a build that both sides break falls back only until the base is mended', async () => {
  const { folder, open } = await makeCase({ 'page.txt': 'broken' }, { 'page.txt': 'broken still' });
  expect(await open({}, sideAnswer('head'))).toMatchObject({ mode: 'dev' });
  writeFiles(folder, { 'page.txt': 'mended' });
  commitAll(folder);
  writeFiles(folder, { 'page.txt': 'broken again' });
  expect(await open({}, (opened) => opened.start('head'))).toHaveProperty('failure.stage', 'build');
});

test('a hopeless project is remembered, without its output, until a file changes', async () => {
  const scripts = { build: SCRIPTS.build, start: SCRIPTS.start };
  const { folder, open, builds } = await makeCase({ 'page.txt': 'broken', 'package.json': { scripts } });
  const env = { API_TOKEN: 'hunter2-hunter2' };
  const defect = await defectOf(open({ env }));
  expect(defect).toMatchObject({ code: 'start_failed', class: 'ambiguous' });
  expect(defect.message).toMatch(/`npm run build` failed:\n.*error TS1005/s);
  expect(JSON.stringify([defect, snapshot(path.join(folder, '.looksee'))])).not.toContain('hunter2');
  expect((await defectOf(open({ env }))).hint).toContain('delete .looksee/failed-bootstrap.json');
  expect(builds()).toBe(1);
  writeFiles(folder, { 'page.txt': 'mended' });
  expect(await open({ env }, sideAnswer('head'))).toMatchObject({ page: 'mended' });
});

test('a configured run-book that starts neither side is a defect, and no guess replaces it', async () => {
  const { open } = await makeCase({}, { 'page.txt': 'second' });
  const defect = await defectOf(open({ config: { runbook: { serve: { cmd: 'no-such-program' } } } }));
  expect(defect).toMatchObject({
    code: 'start_failed',
    class: 'env',
    message: expect.stringContaining('no-such-program'),
  });
});

test('base has its own run-book when the change alters how the app is built', async () => {
  const { open } = await makeCase(
    { 'package.json': { scripts: { start: SCRIPTS.dev } } },
    { 'package.json': { scripts: SCRIPTS } },
  );
  await open({}, async (opened) => {
    expect(await sideAnswer('base')(opened)).toMatchObject({ mode: 'dev' });
    expect([opened.runbook('head').build, opened.runbook('base').build]).toEqual([['npm run build'], undefined]);
  });
  const baseConfig = { runbook: { serve: { cmd: 'exit 1' } } };
  expect(await open({ config: { runbook: RUNBOOK }, baseConfig }, sideAnswer('base'))).toMatchObject({
    mode: 'configured',
  });
});

test('a stopped side comes back with fresh data and its seed', async () => {
  const { open } = await makeCase();
  await open({ config: { runbook: { ...RUNBOOK, seed: 'touch ${DATA_DIR}/seeded' } } }, async (opened) => {
    const earlier = await opened.start('head');
    await answerOf(earlier, '/write');
    expect((await sideAnswer('head')(opened)).data).toEqual(['seeded', 'written']);
    await opened.stop('head');
    expect(earlier.app.isRunning()).toBe(false);
    expect((await sideAnswer('head')(opened)).data).toEqual(['seeded']);
  });
});

test('sides share the store that a copied file names unless the run-book is disposable, and the file is among the inputs', async () => {
  const { folder, open } = await makeCase({ '.worktreeinclude': '.env' }, { '.env': 'DB_HOST=db.example.com' });
  const earlier = await open({ config: { runbook: RUNBOOK } });
  expect(earlier.areApart).toBe(false);
  writeFiles(folder, { '.env': 'A=2' });
  expect((await open({ config: { runbook: RUNBOOK } })).inputsKey).not.toBe(earlier.inputsKey);
  expect((await open({ config: { runbook: { ...RUNBOOK, disposable: true } } })).areApart).toBe(true);
});

test.each([[{}], [{ runbook: RUNBOOK }]])(
  'with the bootstrap off, only a proven run-book counts: %j',
  async (config) => {
    const { open, builds } = await makeCase();
    expect(await defectOf(open({ config, env: DISABLED }))).toMatchObject({ code: 'no_runbook' });
    expect(builds()).toBe(0);
    await open({ config });
    expect(await open({ config, env: DISABLED }, sideAnswer('head'))).toMatchObject({ page: 'first' });
  },
);

test('the variable outranks the project, which outranks the user', async () => {
  const XDG_CONFIG_HOME = makeProject({ 'looksee/settings.json': '\ufeff{\r\n// mine\r\n"runbookBootstrap": false,}' });
  expect(await bootstrapTurnedOffBy({}, { XDG_CONFIG_HOME: makeProject() })).toBeUndefined();
  expect(await bootstrapTurnedOffBy({}, { XDG_CONFIG_HOME })).toContain('settings.json');
  expect(await bootstrapTurnedOffBy({ runbookBootstrap: true }, { XDG_CONFIG_HOME })).toBeUndefined();
  expect(await bootstrapTurnedOffBy({ runbookBootstrap: true }, DISABLED)).toContain('LOOKSEE_DISABLE');
  for (const [text, problem] of [
    ['{"runbookBootstrap": "no"}', /runbookBootstrap/],
    ['{\n"a" 1}', /json:2 is not valid/],
  ]) {
    writeFiles(XDG_CONFIG_HOME, { 'looksee/settings.json': text });
    await expect(bootstrapTurnedOffBy({}, { XDG_CONFIG_HOME })).rejects.toThrow(problem);
  }
});

test('a static folder is served with no download', async () => {
  const { open } = await makeCase({ 'package.json': {}, 'server.js': '', 'public/index.html': '"static"' });
  expect(await open({}, sideAnswer('head'))).toBe('static');
});

test('the working folder is served in place, if it has a run-book', async () => {
  const { context, project } = await makeCase({}, { 'page.txt': 'second' });
  expect(await serveInPlace(context, project, {})).toBeUndefined();
  const app = await serveInPlace(context, project, { runbook: RUNBOOK });
  const answer = await answerOf({ app }).finally(() => app[Symbol.asyncDispose]());
  expect([app.folder, answer.page]).toEqual([project.root, 'second']);
  const broken = serveInPlace(context, project, { runbook: { serve: { cmd: 'exit 3' } } });
  expect(await defectOf(broken)).toMatchObject({ code: 'start_failed' });
});
