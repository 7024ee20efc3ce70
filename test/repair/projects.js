import fs from 'node:fs';
import path from 'node:path';
import { git } from '../support/git.js';
import { resolvePeer } from '../support/peers.js';
import { CONFIG, looksee, makeProject, startLooksee, writeFiles } from '../support/project.js';
import { makeRepository } from '../support/starting.js';

const SERVER = `
if (process.env.SEEN) require('node:fs').appendFileSync(process.env.SEEN, JSON.stringify(process.env));
require('node:http').createServer((request, response) => {
  response.setHeader('content-type', 'text/html');
  response.end(require('node:fs').readFileSync('page.html'));
}).listen(process.env.PORT, '127.0.0.1');
`;

export const PAGE = `<h1>Shop</h1>
<button id="add-tea" onclick="basket.textContent = 'Tea for ' + item.price">Add tea</button>
<p id="basket">Empty</p>
<script>const item = { price: 4 };</script>
`;
export const BROKEN_PAGE = PAGE.replace('item.price', 'item.cost.net');

export const shopConfig = (fix) => ({
  baseUrl: 'http://127.0.0.1:9',
  runbook: { serve: { cmd: 'node server.js' } },
  parallel: true,
  flows: [
    { id: 'home', assertions: [{ type: 'text_visible', value: 'Shop' }] },
    {
      id: 'basket',
      steps: [{ action: 'click', selector: '#add-tea' }],
      assertions: [{ type: 'text_visible', selector: '#basket', value: 'Tea for 4' }, { type: 'no_console_errors' }],
    },
  ],
  fix: { ...fix, fixing: { cooldownMs: 0, maxRetriesPerAttempt: 0, ...fix?.fixing } },
});

export const shopFiles = (files) => ({ 'server.js': SERVER, 'page.html': PAGE, [CONFIG]: shopConfig(), ...files });

/** A repository that is pushed to a local remote, and has the Agent SDK installed unless `sdk` is false. */
export function makePushed(files, { sdk = true } = {}) {
  const cwd = makeRepository({ '.gitignore': 'node_modules\n', ...files });
  const remote = makeProject();
  git(remote, 'init', '--bare', '--initial-branch=main');
  git(cwd, 'remote', 'add', 'origin', remote);
  git(cwd, 'push', '--set-upstream', 'origin', 'main');
  const installSdk = () => {
    fs.mkdirSync(path.join(cwd, 'node_modules/@anthropic-ai'), { recursive: true });
    const installed = path.dirname(resolvePeer('@anthropic-ai/claude-agent-sdk'));
    fs.symlinkSync(installed, path.join(cwd, 'node_modules/@anthropic-ai/claude-agent-sdk'));
  };
  if (sdk) installSdk();
  const env = { PWD: cwd };
  const withEnv = (endpoints) => Object.assign({}, env, ...endpoints.map((one) => one.env));
  return {
    cwd,
    remote,
    env,
    installSdk,
    call: (args, ...endpoints) => looksee(cwd, args, withEnv(endpoints)),
    start: (args, ...endpoints) => startLooksee(cwd, args, withEnv(endpoints)),
    write: (more) => writeFiles(cwd, more),
    show: (revision, file) => git(cwd, 'show', `${revision}:${file}`),
    branches: (folder = cwd) =>
      git(folder, 'for-each-ref', '--format=%(refname:short)', 'refs/heads').trim().split('\n'),
    /** All of the user's that a fix must leave alone. */
    checkout: () =>
      [
        ['status', '--porcelain', '--branch'],
        ['diff'],
        ['diff', '--cached'],
        ['stash', 'list'],
        ['reflog'],
        ['worktree', 'list'],
      ].map((args) => git(cwd, ...args)),
  };
}

/** A script in Stepwright's manner, with steps that print their marks, and the code that it checks. */
export const SCRIPT_FILES = {
  'price.js': 'exports.total = (count) => count * 5;\nexports.currency = "EUR";\n',
  'runner.js': `
    const steps = [];
    require(require('node:path').resolve(process.argv[2]))({ step: (...step) => steps.push(step) });
    for (const [name, body] of steps) {
      try { body(); console.log('✓', name); } catch (error) { console.log('✗', name); console.log(error.message); process.exitCode = 1; }
    }`,
  'scripts/basket.js': `const assert = require('node:assert');
const price = require('../price.js');
module.exports = (script) => {
  script.step('Currency', () => assert.equal(price.currency, 'EUR'));
  script.step('Total', () => assert.equal(price.total(2), 8));
};
`,
};

export const failureCase = (more) => ({
  id: 'case-1',
  timestamp: '2026-01-01T00:00:00.000Z',
  status: 'pending',
  script: { name: 'Basket', path: 'scripts/basket.js' },
  failure: {
    stepName: 'Total',
    error: { type: 'AssertionError', message: '10 == 8', stack: 'at scripts/basket.js:5' },
    sourceLocation: { file: 'scripts/basket.js', startLine: 5, endLine: 5 },
    sourceCode: 'assert.equal(price.total(2), 8)',
    artifacts: { dom: '<p>Total: 10</p>' },
    url: 'http://localhost/basket',
    title: 'Basket',
  },
  ...more,
});

/** A project with one pending failure case, in a folder that git neither tracks nor ignores. */
export function makeScripted(fix, files) {
  const settings = { validation: { stepwrightPath: 'node runner.js' }, ...fix };
  const project = makePushed({ ...SCRIPT_FILES, [CONFIG]: { fix: shopConfig(settings).fix }, ...files });
  project.write({ 'failures/case-1.json': failureCase() });
  const status = () => JSON.parse(fs.readFileSync(path.join(project.cwd, 'failures/case-1.json'), 'utf8')).status;
  return { ...project, status };
}
