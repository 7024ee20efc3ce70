// Runs before every test file. Each test gets an empty home folder and a bare environment, so that it can neither
// read nor change the developer's caches, settings, git configuration, daemon or keys.
import os from 'node:os';
import path from 'node:path';
import { afterAll, beforeEach } from 'vitest';
import { makeHome } from './machine.js';

/** What finds the installed programs, and what the test runner itself needs. */
const KEPT = [
  /^(?:PATH|TMPDIR|LANG|LC_ALL|USER|LOGNAME|LD_LIBRARY_PATH|FONTCONFIG_\w+)$/,
  /^(?:LOOKSEE_BROWSER|PLAYWRIGHT_BROWSERS_PATH)$/,
  /^(?:GOROOT|GEM_HOME|GEM_PATH|PYENV_ROOT|RBENV_ROOT|VOLTA_HOME|ASDF_DATA_DIR|MISE_DATA_DIR)$/,
  /^VITEST/,
];

const usualCache = path.join(os.homedir(), process.platform === 'darwin' ? 'Library/Caches' : '.cache');
process.env.PLAYWRIGHT_BROWSERS_PATH ??= path.join(process.env.XDG_CACHE_HOME || usualCache, 'ms-playwright');
for (const name of Object.keys(process.env)) {
  if (!KEPT.some((pattern) => pattern.test(name))) delete process.env[name];
}

// For hooks, and for concurrent tests, which share one `process.env`.
const fileHome = makeHome();
Object.assign(process.env, fileHome.env, { GIT_CONFIG_NOSYSTEM: '1', LOOKSEE_DAEMON: '0' });
afterAll(fileHome.remove);

beforeEach(({ task, onTestFinished }) => {
  if (task.concurrent) return;
  const home = makeHome();
  Object.assign(process.env, home.env);
  // Registered first, so it runs after all of the test's own clean-up.
  onTestFinished(async () => {
    await home.remove();
    Object.assign(process.env, fileHome.env);
  });
});
