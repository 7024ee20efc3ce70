import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { html, serveApp } from '../support/app.js';
import { seesText } from '../support/flows.js';
import { makeProject, startLooksee, writeFiles } from '../support/project.js';
import { makeRepository } from '../support/starting.js';

function watching(folder, args) {
  const { child, finished } = startLooksee(folder, [...args, '--watch']);
  onTestFinished(() => child.kill('SIGINT'));
  let output = '';
  child.stdout.on('data', (text) => {
    output += text;
  });
  const verdicts = () => output.split('\n').flatMap((line) => (line ? JSON.parse(line).verdict : []));
  return {
    verdictsAre: (...wanted) => expect.poll(verdicts, { timeout: 120_000 }).toEqual(wanted),
    async stop() {
      child.kill('SIGINT');
      return (await finished).exit;
    },
  };
}

test('run --watch runs again on a change, and outlives a broken configuration', async () => {
  const { url } = await serveApp({ '/': html('<h1>Hello</h1>') });
  const configFor = (text) => ({ 'looksee.config.json': { baseUrl: url, flows: [seesText('home', text)] } });
  const folder = makeProject(configFor('Goodbye'));
  const { verdictsAre, stop } = watching(folder, ['run']);
  await verdictsAre('failed');
  writeFiles(folder, { 'looksee.config.json': '{' });
  await verdictsAre('failed', 'unverified');
  writeFiles(folder, configFor('Hello'));
  await verdictsAre('failed', 'unverified', 'passed');
  expect(await stop()).toBe(0);
});

test("verify --watch gives a verdict at each save, also outside the app's folder, and none for its own report", async () => {
  const page = (script) => ({
    'site/index.html': `<!doctype html><title>Shop</title><h1>Shop</h1><script>${script}</script>`,
  });
  const root = makeRepository({ ...page('1;'), 'NOTES.md': 'One' });
  writeFiles(root, page('missing();'));
  const { verdictsAre, stop } = watching(path.join(root, 'site'), ['verify', '--markdown', 'report.md']);
  await verdictsAre('failed');
  writeFiles(root, { 'NOTES.md': 'Two' });
  await verdictsAre('failed', 'failed');
  writeFiles(root, page('1;'));
  await verdictsAre('failed', 'failed', 'passed');
  expect(await stop()).toBe(0);
});

test.each(['--accept', '--save-flow', '--detach'])('verify --watch refuses %s', async (flag) => {
  const { exit, stdout } = await startLooksee(makeProject({}), ['verify', '--watch', flag]).finished;
  expect([exit, JSON.parse(stdout).error]).toEqual([2, 'invalid_arguments']);
});
