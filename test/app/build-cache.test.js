import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { makeProject } from '../support/project.js';
import { expectResult, repository } from '../verify/support.js';

/** A bundler that compiles `words.js` again when that changes, and is blind to all else that it reads. */
const BUNDLER = `const fs = require('node:fs');
const folder = '.next/cache/' + process.env.TOOL;
const read = (file) => fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : undefined;
const [source, kept] = [read('words.js'), read(folder + '/module')];
fs.appendFileSync(process.env.LOG, (kept ? 'warm' : 'cold') + (read('.next/cache/fetch-cache') ?? '') + '\\n');
fs.mkdirSync('once');
if (kept && fs.existsSync(process.env.LOG + '.rots')) throw new Error('The cache is corrupt');
const compile = () => [require('./words.js'), require('./bundler.config.js'), read('price.json'), process.env.STAMP && Date.now()].join(' ');
const module_ = kept && JSON.parse(kept).source === source ? JSON.parse(kept) : { source, text: compile() };
fs.mkdirSync(folder, { recursive: true });
fs.writeFileSync(folder + '/module', JSON.stringify(module_));
fs.writeFileSync('.next/cache/fetch-cache', ', with data');
fs.writeFileSync('index.page', '<p>' + module_.text + '</p>');`;

function teaShop(TOOL, env, more) {
  const LOG = path.join(makeProject({}), 'builds');
  const files = {
    'package.json': '{"dependencies": {"next": "16"}}',
    'bundler.js': BUNDLER,
    'bundler.config.js': "module.exports = require('./theme');",
    'theme/index.js': "module.exports = require('./colour.js');",
    'theme/colour.js': "module.exports = 'green';",
    'words.js': "module.exports = 'Sencha';",
    'price.json': '4',
    ...more,
  };
  const app = repository(files, { runbook: { build: 'node bundler.js', env: { TOOL, LOG, ...env } } });
  const builds = () => fs.readFileSync(LOG, 'utf8').trim().split('\n');
  const verifyWith = (edits) => {
    app.write(edits);
    fs.rmSync(LOG, { force: true });
    return app.verify({ reach: false });
  };
  return { builds, verifyWith, rot: () => fs.writeFileSync(`${LOG}.rots`, '') };
}

const tea = (name) => ({ 'words.js': `module.exports = '${name}';` });
const summaries = ({ findings }) => findings.map(({ summary }) => summary).join();

test.each([
  ['turbopack', 'warm'],
  ['webpack', 'cold'],
])('the next build goes on from the cache of %s, and the first of the base is %s', async (tool, base) => {
  const { builds, verifyWith } = teaShop(tool);
  expect(summaries(await verifyWith(tea('Sencha leaves')))).toContain('Sencha leaves green 4');
  expect(builds()).toEqual(['cold', base]);
  expect(summaries(await verifyWith(tea('Sencha powder')))).toContain('Sencha powder green 4');
  expect(builds()).toEqual(['warm']);
});

test.each([
  ['data', { 'price.json': '5' }, 'green 5'],
  ['a module that the settings import', { 'theme/colour.js': "module.exports = 'black';" }, 'black 4'],
])('no cache hides an edit of %s', async (_, edit, shown) => {
  expect(summaries(await teaShop('turbopack').verifyWith(edit))).toContain(`"Sencha ${shown}`);
});

test('a build that fails only with its cache fails no run', async () => {
  const { builds, verifyWith, rot } = teaShop('turbopack');
  await verifyWith(tea('Sencha leaves'));
  rot();
  expectResult(await verifyWith(tea('Sencha powder')), 'passed', ['changed', /powder/]);
  expect(builds()).toEqual(['warm', 'cold']);
  expectResult(await verifyWith({ 'words.js': 'module.exports = (' }), 'failed', 'build_failed');
});

test('what differs at each compiling is still noise', async () => {
  const result = await teaShop('turbopack', { STAMP: '1' }).verifyWith({ 'words.js': 'module.exports = `Sencha`;' });
  expect(result.findings.map(({ code }) => code)).not.toContain('changed');
});

test.each([
  ['.babelrc', { '.babelrc': '{}' }],
  ['next.config.js', { 'next.config.js': 'module.exports = { remarkPlugins: [] };' }],
  [
    'imported settings',
    { 'next.config.js': "module.exports = require('./mdx');", 'mdx.js': 'module.exports = { remarkPlugins: [] };' },
  ],
])('a project whose %s may bring a plug-in gets no cache', async (_, files) => {
  const { builds, verifyWith } = teaShop('turbopack', {}, files);
  await verifyWith(tea('Sencha leaves'));
  expect(builds()).toEqual(['cold', 'cold']);
});
