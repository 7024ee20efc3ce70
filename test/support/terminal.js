import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished } from 'vitest';
import { BIN } from './project.js';

/** util-linux's `script` gives a program a real terminal. */
export const HAS_TERMINAL = /util-linux/.test(spawnSync('script', ['--version']).stdout);

export function startAtTerminal(cwd, args, env = {}) {
  const command = `stty cols 200 rows 50; exec "$NODE" "$BIN" ${args.join(' ')}`;
  const child = spawn('script', ['--quiet', '--return', '--command', command, '/dev/null'], {
    cwd,
    env: { ...process.env, SHELL: '/bin/sh', TERM: 'xterm', NODE: process.execPath, BIN, ...env },
  });
  onTestFinished(() => child.kill());
  let screen = '';
  child.stdout.setEncoding('utf8').on('data', (chunk) => {
    screen += chunk;
  });
  return {
    type: (keys) => child.stdin.write(keys),
    exit: once(child, 'close').then(([code]) => code),
    async sees(pattern) {
      await expect.poll(() => screen, { timeout: 60_000 }).toMatch(pattern);
      return pattern.exec(screen);
    },
  };
}
