import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { commitAll, git } from './git.js';
import { NO_MODEL } from './model.js';
import { looksee, makeProject } from './project.js';

/** The example shop as a repository, with a daemon, caches and settings of its own. */
export function shopRepository() {
  const cwd = makeProject();
  fs.cpSync(new URL('../../example', import.meta.url), cwd, { recursive: true });
  git(cwd, 'init', '--initial-branch=main');
  commitAll(cwd);
  const home = fs.mkdtempSync(path.join(os.tmpdir(), 'lsd-'));
  const env = { ...process.env, ...NO_MODEL, XDG_RUNTIME_DIR: home, XDG_CACHE_HOME: home, XDG_CONFIG_HOME: home };
  onTestFinished(async () => {
    await looksee(home, ['daemon', 'stop'], env);
    fs.rmSync(home, { recursive: true, force: true, maxRetries: 3 });
  });
  const edit = (file, before, after) =>
    fs.writeFileSync(path.join(cwd, file), fs.readFileSync(path.join(cwd, file), 'utf8').replace(before, after));
  return { cwd, env, edit };
}
