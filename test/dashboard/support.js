import { expect, onTestFinished } from 'vitest';
import { startLooksee } from '../support/project.js';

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
