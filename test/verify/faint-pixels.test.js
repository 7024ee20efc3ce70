import fs from 'node:fs';
import path from 'node:path';
import { test } from 'vitest';
import { makeProject } from '../support/project.js';
import { expectResult, repository } from './support.js';

/** The first picture that the base draws has a shade of its own, as a scaled image now and then has. */
const badge = (shade, note = '') => `const fs = require('node:fs');${note}
module.exports = (request, response) => {
  const isRare = !fs.existsSync('head.txt') && /Chrome/.test(request.headers['user-agent']) && !fs.existsSync(process.env.SEEN);
  if (isRare) fs.writeFileSync(process.env.SEEN, '');
  response.end('<h1>Badge</h1><div style="height: 40px; background: ' + (isRare ? '#828282' : '${shade}') + '"></div>');
};`;

test('a rare shade in the cached base is no change, and a faint change is one', async () => {
  const runbook = { env: { SEEN: path.join(makeProject({}), 'seen') } };
  const { verify, write, cwd } = repository({ 'index.cjs': badge('#808080') }, { runbook });
  for (const note of [' // One', ' // Two']) {
    write({ 'head.txt': '', 'index.cjs': badge('#808080', note) });
    expectResult(await verify({ reach: false }), 'passed', 'unstable');
  }
  write({ 'index.cjs': badge('#848484') });
  fs.rmSync(path.join(cwd, '.looksee/cache'), { recursive: true });
  expectResult(await verify({ reach: false }), 'passed', ['changed', /pixels of div/]);
});
