import { expect, test } from 'vitest';
import { git } from '../support/git.js';
import { looksee, writeFiles } from '../support/project.js';
import { releasedProject } from './release.js';

test("a release's configuration, saved login and acceptances work in a new run", async () => {
  const { cwd } = releasedProject();
  writeFiles(cwd, { 'price.html': '<p>Total 5</p>\n' });
  git(cwd, 'init');
  git(cwd, 'add', 'price.html', 'server.js', 'looksee.config.json');
  git(cwd, 'commit', '--message', 'Shop');
  writeFiles(cwd, { 'price.html': '<p>Total 6</p>\n' });

  // Only the saved login makes this flow's page greet the tester.
  expect((await looksee(cwd, ['run', '--flow', 'account'])).json).toMatchObject({ verdict: 'passed' });
  const { json } = await looksee(cwd, ['verify', '--fail-on-change', '--no-reach']);
  expect(json).toMatchObject({ verdict: 'passed', acceptances: [{ code: 'changed' }] });
});
