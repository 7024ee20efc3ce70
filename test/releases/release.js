// b7c4468.zip is a small project after that release had run `setup`, `run`, `verify --accept` and two `verify --lane`
// in it, and had saved the user's settings. The files are as it wrote them, and are never edited.
import fs from 'node:fs';
import path from 'node:path';
import { unzipSync } from 'fflate';
import { makeProject, writeFiles } from '../support/project.js';

export function releasedProject() {
  const entries = Object.entries(unzipSync(fs.readFileSync(new URL('b7c4468.zip', import.meta.url))));
  const { 'user-settings.json': settings, ...files } = Object.fromEntries(
    entries.map(([name, bytes]) => [name, Buffer.from(bytes)]),
  );
  const saveUserSettings = () =>
    writeFiles(path.join(process.env.XDG_CONFIG_HOME, 'looksee'), { 'settings.json': settings });
  return { cwd: makeProject(files), files, saveUserSettings };
}
