import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import type { Context, Environment } from '../core/context.ts';
import type { Runbook } from '../core/runbook.ts';
import { exists } from '../host/files.ts';
import { git } from '../host/git.ts';
import { hashSortedJson } from '../host/hash.ts';
import { readTextFile, upToRepository, wayTo } from './derive/folder.ts';
import { readPackage } from './derive/manifest.ts';
import { NODE_LOCKFILES } from './derive/package-manager.ts';
import { findProgram } from './derive/programs.ts';
import { workspaceMembers } from './derive/workspace.ts';

const PYTHON_FILES = ['requirements.txt', 'pyproject.toml', 'uv.lock', 'poetry.lock', 'Pipfile.lock'];
const OTHER_FILES = ['Gemfile', 'Gemfile.lock', 'composer.json', 'composer.lock', 'go.mod'];
const INPUT_NAMES = ['package.json', ...NODE_LOCKFILES, ...PYTHON_FILES, ...OTHER_FILES];

/** The host, Looksee's own Node, and the one that commands will find. */
export async function describeMachine(env: Environment): Promise<unknown[]> {
  const node = await findProgram('node', env);
  return [os.hostname(), process.platform, process.arch, process.version, node && (await fs.realpath(node))];
}

async function inputFiles(context: Context, folder: string, { cwd, services = [] }: Runbook): Promise<string[]> {
  const starts = [cwd, ...services.map((service) => service.cwd)].map((place) => path.resolve(folder, place ?? ''));
  const owners = [...new Set((await Promise.all(starts.map(upToRepository))).flat())];
  const members = (await Promise.all(owners.map(workspaceMembers))).flat();
  const possible = [
    ...owners.flatMap((owner) => INPUT_NAMES.map((name) => path.join(owner, name))),
    ...members.map((member) => path.join(member.folder, 'package.json')),
  ];
  const present = await Promise.all(possible.map(async (file) => ((await exists(file)) && wayTo(folder, file)) || []));
  const files = [...new Set(present.flat())].sort();
  // A checkout lacks an ignored lockfile, and must have the fingerprint of the tree that it was made from.
  const ask = ['-c', 'core.quotePath=false', 'check-ignore', '--', ...files];
  const ignored = (await git({ ...context, cwd: folder }, ...ask).catch(() => '')).split('\n');
  return files.filter((file) => !ignored.includes(file));
}

async function contentOf(folder: string, file: string): Promise<unknown> {
  if (path.basename(file) !== 'package.json') return (await readTextFile(folder, file)).replaceAll('\r\n', '\n');
  return (await readPackage(path.join(folder, path.dirname(file))))?.manifest;
}

/** What a proof holds for: the run-book, the project's scripts and lockfiles, Node and the host. */
export async function runbookFingerprint(context: Context, folder: string, runbook: Runbook): Promise<string> {
  const files = await inputFiles(context, folder, runbook);
  const contents = await Promise.all(files.map((file) => contentOf(folder, file)));
  return hashSortedJson([runbook, files, contents, await describeMachine(context.env)]);
}
