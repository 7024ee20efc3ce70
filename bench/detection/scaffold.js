// Lays an app out from its package. That is fetched once, into a cache.

import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { runProgram } from './run-program.js';

export const CACHE = path.join(os.homedir(), '.cache/looksee-bench/detection');

async function unpack(spec, folder) {
  const { stdout } = await runProgram('npm', ['pack', spec, '--json'], { cwd: folder });
  await runProgram('tar', ['-xzf', JSON.parse(stdout)[0].filename], { cwd: folder });
  return path.join(folder, 'package');
}

/** Pins each dependency to the lowest version that the manifest allows, and writes the lockfile. */
async function lock(folder, editManifest) {
  const file = path.join(folder, 'package.json');
  const manifest = editManifest(JSON.parse(fs.readFileSync(file, 'utf8')));
  for (const list of [manifest.dependencies, manifest.devDependencies].filter(Boolean))
    for (const name of Object.keys(list)) list[name] = list[name].replace(/^[~^]/, '');
  fs.writeFileSync(file, JSON.stringify(manifest, null, 2));
  await runProgram('npm', ['install', '--package-lock-only', '--ignore-scripts', '--no-audit'], { cwd: folder });
}

/** The app's folder, which nothing may write to. */
export async function scaffold({ name, spec, copy, editManifest }) {
  const folder = path.join(CACHE, `${name}-${spec}`);
  if (fs.existsSync(folder)) return folder;
  fs.mkdirSync(CACHE, { recursive: true });
  const scratch = fs.mkdtempSync(path.join(CACHE, 'fetching-'));
  try {
    const [unpacked, draft] = [await unpack(spec, scratch), path.join(scratch, 'app')];
    for (const [from, to] of Object.entries(copy))
      fs.cpSync(path.join(unpacked, from), path.join(draft, to), { recursive: true });
    if (editManifest) await lock(draft, editManifest);
    fs.renameSync(draft, folder);
    return folder;
  } finally {
    fs.rmSync(scratch, { recursive: true });
  }
}

/** The text of each file that the rules may change. */
export function sourcesOf({ sources }, folder) {
  const files = fs.readdirSync(folder, { recursive: true }).filter((file) => sources.test(file));
  return Object.fromEntries(files.sort().map((file) => [file, fs.readFileSync(path.join(folder, file), 'utf8')]));
}
