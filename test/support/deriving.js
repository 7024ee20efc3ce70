import path from 'node:path';
import { expect } from 'vitest';
import { deriveRunbooks } from '../../src/app/derive/derive.ts';
import { runbookSchema } from '../../src/core/runbook.ts';
import { fakePrograms } from './files.js';
import { makeProject } from './project.js';

/** A `package.json` with one dependency. */
export const app = (dependency, scripts = {}, more = {}) => ({
  devDependencies: { [dependency]: '1' },
  scripts,
  ...more,
});

export const viteApp = (folder = '.', more = {}) => ({
  [`${folder}/package.json`]: app(
    'vite',
    { dev: 'vite', build: 'tsc -b && vite build', preview: 'vite preview' },
    more,
  ),
  [`${folder}/index.html`]: '',
});

/** The candidates for these files, on a machine that has only `programs`. */
export async function derive(files, { programs = {}, from = '.', env } = {}) {
  const root = makeProject({ '.git/HEAD': '', ...files });
  const candidates = await deriveRunbooks(path.join(root, from), { PATH: fakePrograms(programs), ...env });
  for (const { runbook } of candidates) {
    expect(runbookSchema.safeParse(runbook).error).toBeUndefined();
    expect(JSON.stringify(runbook)).not.toContain(path.dirname(root));
  }
  return candidates;
}

export const first = async (...args) => (await derive(...args))[0].runbook;
