import fs from 'node:fs';
import path from 'node:path';
import type { Environment } from '../core/context.ts';
import { packagePath } from './installation.ts';
import { findOnPath } from './programs.ts';

export function shellWord(file: string): string {
  const word = file.replaceAll(path.sep, '/');
  if (/^[\p{L}\p{N}_@+=:,./-]+$/u.test(word)) return word;
  return process.platform === 'win32' ? `"${word}"` : `'${word.replaceAll("'", `'\\''`)}'`;
}

function leadsTo(link: string, target: string): boolean {
  return fs.existsSync(link) && fs.realpathSync(link) === fs.realpathSync(target);
}

/** The `node_modules` in or above the project that holds this very Looksee. */
export function installedModules(folder: string): string | undefined {
  const modules = path.join(folder, 'node_modules');
  if (leadsTo(path.join(modules, 'looksee'), packagePath())) return modules;
  return path.dirname(folder) === folder ? undefined : installedModules(path.dirname(folder));
}

function isOnPath(script: string, env: Environment): boolean {
  // A package manager adds these folders only while its own script runs.
  const lasting = (env.PATH ?? '').split(path.delimiter).filter((folder) => path.basename(folder) !== '.bin');
  const found = findOnPath('looksee', lasting.join(path.delimiter));
  return found !== undefined && leadsTo(found, script);
}

/** The program and arguments that start, from the project's folder, the Looksee that is running now. */
export function executableWords(projectRoot: string, env: Environment): string[] {
  const fromRoot = (file: string) => path.relative(projectRoot, file).replaceAll(path.sep, '/');
  const modules = installedModules(projectRoot);
  const linked = modules && path.join(modules, '.bin', 'looksee');
  if (linked && fs.existsSync(linked)) return [fromRoot(linked)];
  const script = packagePath('bin', 'looksee.js');
  if (isOnPath(script, env)) return ['looksee'];
  return ['node', script.startsWith(projectRoot + path.sep) ? fromRoot(script) : script];
}

/** The same, as it is typed in a shell. */
export function executableCommand(projectRoot: string, env: Environment): string {
  return executableWords(projectRoot, env).map(shellWord).join(' ');
}
