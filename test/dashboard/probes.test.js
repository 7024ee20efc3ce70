import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { BrowserPool } from '../../src/browser/pool.ts';
import { probeBrowser } from '../../src/operations/probes/browser.ts';
import { probeScreen } from '../../src/operations/probes/screen.ts';
import { makeProject } from '../support/project.js';
import { contextIn } from '../support/servers.js';

function programs(scripts) {
  const folder = makeProject();
  for (const [name, script] of Object.entries(scripts)) {
    fs.writeFileSync(path.join(folder, name), `#!/bin/sh\n${script}`, { mode: 0o755 });
  }
  return folder;
}

test('a browser that is there but does not start is unhealthy', async () => {
  const folder = programs({ chromium: 'exit 1' });
  const context = contextIn(folder, { LOOKSEE_BROWSER: path.join(folder, 'chromium') });
  expect(await probeBrowser({ ...context, browsers: new BrowserPool() })).toEqual({
    state: 'unhealthy',
    detail: expect.stringContaining('did not start'),
  });
});

test.runIf(process.platform === 'linux').each([
  [
    { 'apt-get': '' },
    'unused',
    { state: 'pending_action', command: expect.stringMatching(/apt-get install .*ffmpeg/) },
  ],
  [{ ffmpeg: '', xwininfo: '' }, '', { state: 'pending_action', detail: expect.stringContaining('DISPLAY') }],
  [
    { ffmpeg: 'echo No display >&2; exit 1', xwininfo: '' },
    'unused',
    { state: 'unhealthy', detail: expect.stringContaining('No display') },
  ],
  [{ ffmpeg: '', xwininfo: '' }, 'unused', { state: 'healthy' }],
])('screen recording with %j and display "%s"', async (scripts, DISPLAY, expected) => {
  const PATH = programs(scripts);
  expect(await probeScreen(contextIn(PATH, { PATH, DISPLAY }), true)).toMatchObject(expected);
  expect((await probeScreen(contextIn(PATH, { PATH, DISPLAY }), false)).state).toBe('not_applicable');
});
