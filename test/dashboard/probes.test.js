import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { BrowserPool } from '../../src/browser/launch/pool.ts';
import { probeBrowser } from '../../src/pipeline/health/browser.ts';
import { probeScreen } from '../../src/pipeline/health/screen.ts';
import { makeContext } from '../support/context.js';
import { makeProject } from '../support/project.js';

function programs(scripts) {
  const folder = makeProject();
  for (const [name, script] of Object.entries(scripts)) {
    fs.writeFileSync(path.join(folder, name), `#!/bin/sh\n${script}`, { mode: 0o755 });
  }
  return folder;
}

test('a browser that is there but does not start is unhealthy', async () => {
  const folder = programs({ chromium: 'exit 1' });
  const context = makeContext(folder, { LOOKSEE_BROWSER: path.join(folder, 'chromium') });
  expect(await probeBrowser({ ...context, browsers: new BrowserPool() })).toEqual({
    state: 'unhealthy',
    detail: expect.stringContaining('did not start'),
  });
});

describe.runIf(process.platform === 'linux')('screen recording', () => {
  const probe = (PATH, isNeeded = true) => probeScreen(makeContext(makeProject(), { PATH, DISPLAY: '' }), isNeeded);

  test('is not applicable where no run-book is native', async () => {
    expect((await probe(programs({}), false)).state).toBe('not_applicable');
  });

  test('without a display, names the package', async () => {
    expect(await probe(programs({ 'apt-get': '' }))).toMatchObject({
      state: 'pending_action',
      command: expect.stringMatching(/apt-get install .*xvfb/),
    });
  });

  test('quotes an Xvfb that does not start', async () => {
    const PATH = [programs({ Xvfb: 'echo No fonts >&2; exit 1' }), process.env.PATH].join(path.delimiter);
    expect(await probe(PATH)).toMatchObject({ state: 'unhealthy', detail: expect.stringContaining('No fonts') });
  });

  test('is healthy with a real Xvfb', async () => {
    expect((await probe(process.env.PATH)).state).toBe('healthy');
  });
});
