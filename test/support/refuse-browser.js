// The fast tier's browser is a script that only notes that it was started, whether by a test or by its child process.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll, afterEach, expect } from 'vitest';

const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'looksee-no-browser-'));
const browser = path.join(folder, 'browser');
fs.writeFileSync(browser, '#!/bin/sh\n: > "$0.started"\nexit 1\n', { mode: 0o755 });
process.env.LOOKSEE_BROWSER = browser;

afterEach(() => {
  const wasStarted = fs.existsSync(`${browser}.started`);
  fs.rmSync(`${browser}.started`, { force: true });
  expect(wasStarted, 'This test starts a browser, so it cannot be in a *.fast.test.js file').toBe(false);
});
afterAll(() => fs.rmSync(folder, { recursive: true }));
