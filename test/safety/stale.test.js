import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runOrder } from '../../src/pipeline/jobs/requests.ts';
import { BROKEN, makeShop } from '../agents/shop.js';
import { open, reads } from '../support/check.js';
import { fakePrograms, read } from '../support/files.js';
import { commitAll, git } from '../support/git.js';
import { looksee, makeProject, writeFiles } from '../support/project.js';
import { expectResult, flow, repository } from '../verify/support.js';

const showing = (expression) => `module.exports = (_, response) => response.end('<h1>Shop</h1><p>' + ${expression});`;

test("the base's cached screens are not used once a variable has changed", async () => {
  const files = { 'index.cjs': showing('process.env.CURRENCY') };
  const { verify, write, services } = repository(files, {}, { CURRENCY: 'EUR' });
  write({ 'index.cjs': showing('(process.env.CURRENCY, "EUR")') });
  expectResult(await verify({ reach: false }), 'passed');
  services.env.SHLVL = '7';
  expect((await verify({ reach: false })).run.targets[1].cached).toBe(true);
  services.env.CURRENCY = 'USD';
  expectResult(await verify({ reach: false }), 'passed', ['changed', /USD.*EUR/]);
});

test("in a subfolder, verify plays the project's flows, and a path starts where it was typed", async () => {
  const cwd = makeShop({ 'docs/index.html': '<h1>Docs</h1>' });
  writeFiles(cwd, { 'page.html': BROKEN });
  const { json } = await looksee(path.join(cwd, 'docs'), ['verify', '--junit', 'out.xml']);
  expect([json.verdict, json.findings[0].flow]).toEqual(['failed', 'home']);
  expect(read(cwd, 'docs/out.xml')).toContain('failures="1"');
});

test('a serve script that loses its executable bit fails the change', async () => {
  const { verify, cwd } = repository(
    { 'serve.sh': '#!/bin/sh\nexec node server.js', 'index.page': 'Shop' },
    { runbook: { serve: { cmd: './serve.sh' } } },
  );
  fs.chmodSync(path.join(cwd, 'serve.sh'), 0o755);
  commitAll(cwd);
  fs.chmodSync(path.join(cwd, 'serve.sh'), 0o644);
  expectResult(await verify(), 'failed', ['build_failed', /Permission denied/]);
});

test('accepting an earlier run accepts nothing that it did not show', async () => {
  const home = '<a href="/tea">Tea</a> <a href="/milk">Milk</a>';
  const files = { 'index.page': home, 'tea.page': 'Tea 8', 'milk.page': 'Milk 2' };
  const { verify, write, cwd, services } = repository(files);
  git(cwd, 'checkout', '-b', 'moved');
  write({ 'milk.page': 'Milk 3' });
  commitAll(cwd);
  git(cwd, 'checkout', 'main');
  git(cwd, 'branch', 'release');
  write({ 'tea.page': 'Tea 9' });
  const request = { base: 'release', reach: false };
  const seen = await verify(request);
  git(cwd, 'branch', '--force', 'release', 'moved');
  const { run } = await runOrder({ kind: 'verify', request, accept: true, repeats: seen.run_id }, services);
  const changes = run.findings.filter(({ code }) => code === 'changed');
  expect(changes.map(({ flow, accepted = false }) => [flow, accepted])).toEqual([
    ['/tea', true],
    ['/milk', false],
  ]);
  expect(read(cwd, 'looksee.accepted.json')).not.toContain('milk');
});

/** Each puts a word into one of the places that the page is made from. */
const EDITS = {
  source: ({ write }, word) => write({ 'source.txt': word }),
  hidden: ({ write }, word) => write({ 'hidden.txt': word }),
  dependency: ({ write }, word) => write({ 'lib/word': word }),
  lockfile: ({ write }, word) => write({ 'bun.lock': word }),
  copied: ({ write }, word) => write({ '.env': word }),
  variable: ({ services }, word) => Object.assign(services.env, { DRINK: word }),
};

test('after any edits, a cached verify gives what one does that has empty caches and plays all', {
  timeout: 240_000,
}, async () => {
  const words = ['source.txt', 'hidden.txt', 'node_modules/word', 'node_modules/bun.lock', '.env'];
  const files = {
    ...Object.fromEntries(['source.txt', 'hidden.txt', 'lib/word', 'bun.lock', '.env'].map((name) => [name, 'tea'])),
    '.gitignore': '.env\nnode_modules',
    '.worktreeinclude': '.env',
    'package.json': { dependencies: { lib: './lib' } },
    'index.cjs': showing(
      `[...${JSON.stringify(words)}.map((name) => require('fs').readFileSync(name)), process.env.DRINK].join(' ')`,
    ),
  };
  const bun = 'mkdir node_modules; cp lib/word bun.lock node_modules';
  const app = repository(
    files,
    { runbook: { install: 'bun install', disposable: true }, flows: [flow('home', [open()], reads('tea'))] },
    { DRINK: 'tea', PATH: `${fakePrograms({ bun })}:${process.env.PATH}` },
  );
  git(app.cwd, 'update-index', '--assume-unchanged', 'hidden.txt');
  const answer = async (playAll) => {
    const { verdict, findings, run } = await app.verify({ reach: false, playAll });
    const about = findings.filter(({ code }) => code !== 'runbook_bootstrapped');
    return { told: [verdict, about.map(({ code, summary }) => [code, summary])], isCached: run.targets[1]?.cached };
  };
  const afresh = async () => {
    const [cache, aside, { XDG_CACHE_HOME }] = [path.join(app.cwd, '.looksee/cache'), makeProject(), app.services.env];
    fs.renameSync(cache, path.join(aside, 'kept'));
    app.services.env.XDG_CACHE_HOME = aside;
    const fresh = await answer(true);
    fs.rmSync(cache, { recursive: true });
    fs.renameSync(path.join(aside, 'kept'), cache);
    Object.assign(app.services.env, { XDG_CACHE_HOME });
    return fresh;
  };

  app.write({ 'source.txt': 'green tea' });
  await answer();
  const names = Object.keys(EDITS);
  const [order] = fc.sample(fc.shuffledSubarray(names, { minLength: names.length }), { seed: 14, numRuns: 1 });
  const drinks = fc.sample(fc.constantFrom('coffee', 'milk', 'iced tea'), { seed: 14, numRuns: names.length });
  let hits = 0;
  for (const [index, name] of order.entries()) {
    EDITS[name](app, drinks[index]);
    const cached = await answer();
    expect(cached.told, `after the edit of the ${name}`).toEqual((await afresh()).told);
    if (cached.isCached) hits++;
  }
  // A word that the diff does not spell out has the base started anew.
  expect(hits).toBeGreaterThanOrEqual(3);
});
