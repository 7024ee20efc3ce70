import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { NO_MODEL } from '../support/model.js';
import { looksee, startLooksee } from '../support/project.js';

/** A daemon, caches and settings of the test's own. */
export function ownMachine() {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), 'lsd-'));
  const env = { ...NO_MODEL, XDG_RUNTIME_DIR: home, XDG_CACHE_HOME: home, XDG_CONFIG_HOME: home };
  onTestFinished(async () => {
    await looksee(home, ['daemon', 'stop'], env);
    fs.rmSync(home, { recursive: true, force: true, maxRetries: 3 });
  });
  return env;
}

export async function startUi(cwd, env, flags = ['--no-open']) {
  const { child, finished } = startLooksee(cwd, ['ui', ...flags], env);
  const stop = () => {
    child.kill();
    return finished;
  };
  onTestFinished(stop);
  let printed = '';
  child.stdout.on('data', (text) => {
    printed += text;
  });
  await expect.poll(() => printed, { timeout: 60_000 }).toMatch(/http:\S+\n/);
  const url = new URL(/http:\S+/.exec(printed)[0]);
  return { url, token: url.searchParams.get('token'), stop };
}
