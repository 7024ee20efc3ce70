import fs from 'node:fs';
import path from 'node:path';
import { makeProject } from './project.js';

export const read = (folder, name) => fs.readFileSync(path.join(folder, name), 'utf8');

/** Every file under a folder with its content and time, to prove that nothing was written. */
export function snapshot(folder) {
  const files = fs.readdirSync(folder, { recursive: true }).filter((name) => {
    return fs.lstatSync(path.join(folder, name)).isFile();
  });
  return files.sort().map((name) => [name, read(folder, name), fs.statSync(path.join(folder, name)).mtimeMs]);
}

/** A folder of shell scripts that stand in for programs, to be used as PATH. */
export function fakePrograms(scripts) {
  const folder = makeProject();
  for (const [name, script] of Object.entries(scripts)) {
    fs.writeFileSync(path.join(folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }
  return folder;
}
