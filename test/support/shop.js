import fs from 'node:fs';
import path from 'node:path';
import { commitAll, git } from './git.js';
import { makeProject } from './project.js';

/** The example shop as a repository. */
export function shopRepository() {
  const cwd = makeProject();
  fs.cpSync(new URL('../../example', import.meta.url), cwd, { recursive: true });
  git(cwd, 'init', '--initial-branch=main');
  commitAll(cwd);
  const edit = (file, before, after) =>
    fs.writeFileSync(path.join(cwd, file), fs.readFileSync(path.join(cwd, file), 'utf8').replace(before, after));
  return { cwd, edit };
}
