import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { runLink } from '../../src/store/dashboard-link.ts';
import { rememberProject } from '../../src/store/known-projects.ts';
import { commitAll, git } from '../support/git.js';
import { CONFIG, looksee, makeProject, writeFiles } from '../support/project.js';
import { fillArchive } from './archive.js';
import { startUi } from './support.js';

const FLOWS = fileURLToPath(new URL('looksee.config.json', import.meta.url));
const page = (name) => `<!doctype html><title>Tea</title><h1>${name} tea</h1><script>console.log('brewing')</script>`;
const APP = {
  'package.json': { scripts: { start: 'node server.js' } },
  'page.txt': page('Old'),
  'server.js': `require('node:http').createServer((_, response) => {
    response.setHeader('content-type', 'text/html');
    response.end(require('node:fs').readFileSync('page.txt'));
  }).listen(process.env.PORT, () => console.log('listening'));`,
};

test("Looksee's own flows pass on the dashboard", { timeout: 600_000 }, async () => {
  const parent = makeProject();
  const project = async (name, files) => {
    const root = path.join(parent, name);
    writeFiles(root, files);
    git(root, 'init', '--initial-branch=main');
    git(root, 'config', 'user.name', 'Test');
    git(root, 'config', 'user.email', 'test@example.com');
    commitAll(root);
    await rememberProject(root, process.env);
    return root;
  };
  const flows = [{ id: 'home', assertions: [{ type: 'text_visible', value: 'tea' }] }];
  const shop = await project('shop', { ...APP, [CONFIG]: { runbook: { serve: { cmd: 'node server.js' } }, flows } });
  const fresh = await project('fresh', APP);
  fillArchive(await project('archive', APP));
  const never = { cmd: 'node -e "setInterval(() => {}, 1000)"', readyWhen: { timeoutMs: 600_000 } };
  await project('slow', { [CONFIG]: { runbook: { serve: never }, flows } });

  const { url, token } = await startUi(shop);
  writeFiles(shop, { 'page.txt': page('Fresh') });
  const changed = (await looksee(shop, ['verify', '--fail-on-change', '--session', 'tea-agent', '--json'])).json;
  const link = await runLink(shop, changed.run_id, process.env);

  const variables = { DASHBOARD_TOKEN: token, CHANGED_RUN: changed.run_id, RESULT_LINK: link };
  const args = ['run', '--config', FLOWS, '--url', url.origin, '--workers', '2', '--json'];
  const { json } = await looksee(makeProject(), args, variables);
  expect(json.verdict, JSON.stringify([json.failures, json.defects, json.message], null, 1)).toBe('passed');

  expect(fs.readFileSync(path.join(shop, 'looksee.accepted.json'), 'utf8')).toContain('Fresh tea');
  expect(git(fresh, 'show', `HEAD:${CONFIG}`)).toContain('node server.js --quiet');
  const settings = fs.readFileSync(path.join(process.env.XDG_CONFIG_HOME, 'looksee/settings.json'), 'utf8');
  expect(JSON.parse(settings)).toEqual({ visualVerification: true });
});
