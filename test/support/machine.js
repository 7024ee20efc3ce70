import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { looksee } from './project.js';

/** Otherwise each install of a local package asks the registry for news. */
const NPM_SETTINGS = 'audit=false\nfund=false\nupdate-notifier=false\n';

/** An empty home folder, and the variables that lead to it. Its path is short, as a socket's must be. */
export function makeHome() {
  const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'lsh-')));
  const env = { HOME: home };
  for (const name of ['CACHE_HOME', 'CONFIG_HOME', 'DATA_HOME', 'RUNTIME_DIR']) {
    env[`XDG_${name}`] = path.join(home, name.split('_')[0].toLowerCase());
    fs.mkdirSync(env[`XDG_${name}`], { mode: 0o700 });
  }
  fs.writeFileSync(path.join(home, '.npmrc'), NPM_SETTINGS);
  const remove = async () => {
    const sockets = fs.readdirSync(env.XDG_RUNTIME_DIR, { recursive: true }).filter((name) => name.endsWith('.sock'));
    if (sockets.length) await looksee(home, ['daemon', 'stop'], env);
    fs.rmSync(home, { recursive: true, force: true, maxRetries: 3 });
  };
  return { env, remove };
}

/** The variables of a second machine, which shares no daemon, cache or setting with the test's own. */
export function anotherMachine(more = {}) {
  const { env, remove } = makeHome();
  onTestFinished(remove);
  return { ...env, ...more };
}
