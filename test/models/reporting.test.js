import { expect, test } from 'vitest';
import { looksee, makeProject } from '../support/project.js';

test('doctor names the model that a run would choose, and the run-book’s status', async () => {
  const folder = makeProject({ 'looksee.config.json': '{ "runbook": { "serve": { "cmd": "node server.js" } } }' });
  const env = { AI_BASE_URL: 'http://127.0.0.1', AI_MODEL: 'local', AI_API_KEY: 'word' };
  const { checks, details } = (await looksee(folder, ['doctor', '--json'], env)).json;
  expect(checks).toMatchObject({ provider_configured: true, key_found: true, key_format_valid: true });
  expect(details.map(({ text }) => text).join('\n')).toMatch(/Run-book: Not proven.*\nModel: local at 127/);
});
