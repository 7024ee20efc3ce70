import fs from 'node:fs/promises';
import os from 'node:os';
import semver from 'semver';
import type { Environment } from '../../core/context.ts';
import { firstPresent, readTextFile } from './folder.ts';
import { readManifest, readOtherFields } from './manifest.ts';
import { findProgram, outputOf } from './programs.ts';

type ManagerName = 'npm' | 'pnpm' | 'yarn' | 'bun';

/** npm's come last: beside another manager's lockfile, one of those is most often a slip. */
const LOCKFILES: Record<ManagerName, string[]> = {
  pnpm: ['pnpm-lock.yaml'],
  yarn: ['yarn.lock'],
  bun: ['bun.lock', 'bun.lockb'],
  npm: ['npm-shrinkwrap.json', 'package-lock.json'],
};
export const NODE_LOCKFILES: string[] = Object.values(LOCKFILES).flat();

/** The newest pnpm that reads each older version of its lockfile. */
const PNPM_FOR_LOCKFILE: Record<string, string> = { '5': '7', '6': '8' };

export interface PackageManager {
  /** Its name, and how it is come by where it is not installed. */
  label: string;
  install: string;
  /** The install that may depart from the lockfile and from what packages ask of their peers and of Node. */
  unlockedInstall?: string;
  run(script: string, flags?: string): string;
  /** Runs a program of the project's dependencies, and never downloads one. */
  exec(command: string): string;
}

/** `devEngines.packageManager`, spelt as `packageManager` is. Of a range, the major version is kept. */
async function declaredForDevelopment(root: string): Promise<string> {
  const [declared] = [(await readOtherFields(root)).devEngines?.packageManager].flat();
  const version = semver.valid(declared?.version) ?? semver.coerce(declared?.version)?.major;
  return [declared?.name, version].filter(Boolean).join('@');
}

async function chooseManager(root: string): Promise<{ name: ManagerName; version?: string }> {
  const declared = (await readManifest(root)).packageManager ?? (await declaredForDevelopment(root));
  const [, name, version] = /^(npm|pnpm|yarn|bun)(?:@(\d[\w.-]*))?/.exec(declared) ?? [];
  if (name) return { name: name as ManagerName, version };
  for (const [name, lockfiles] of Object.entries(LOCKFILES)) {
    if (await firstPresent(root, lockfiles)) return { name: name as ManagerName };
  }
  if (await firstPresent(root, ['pnpm-workspace.yaml'])) return { name: 'pnpm' };
  return { name: (await firstPresent(root, ['.yarnrc.yml'])) ? 'yarn' : 'npm' };
}

async function isBerry(root: string, version: string | undefined): Promise<boolean> {
  if (version) return !/^1\b/.test(version);
  const lockfile = await readTextFile(root, 'yarn.lock');
  return lockfile ? /^__metadata:/m.test(lockfile) : Boolean(await firstPresent(root, ['.yarnrc.yml']));
}

/** Yarn 1 hands over to a later Yarn only when the project holds a copy of it. */
async function reachesBerry(program: string, root: string): Promise<boolean> {
  return (
    /^yarnPath:/m.test(await readTextFile(root, '.yarnrc.yml')) || (await fs.realpath(program)).includes('corepack')
  );
}

async function usualVersion(name: ManagerName, root: string): Promise<string> {
  if (name !== 'pnpm') return '1';
  const lockfile = await readTextFile(root, 'pnpm-lock.yaml');
  // Since version 11 it may hold two YAML documents, which an older pnpm calls broken.
  if (/^---\s*$/m.test(lockfile)) return '11';
  const major = /^lockfileVersion: *['"]?(\d+)/m.exec(lockfile)?.[1];
  return PNPM_FOR_LOCKFILE[major ?? ''] ?? '10';
}

/** A later pnpm refuses an older lockfile, or sets it aside and takes the newest of every package. */
async function readsLockfile(pnpm: string, root: string, env: Environment): Promise<boolean> {
  const fitting = await usualVersion('pnpm', root);
  if (!Object.values(PNPM_FOR_LOCKFILE).includes(fitting)) return true;
  return String(semver.coerce(await outputOf(pnpm, ['--version'], os.tmpdir(), env))?.major) === fitting;
}

function installsOf(name: ManagerName, berry: boolean): [locked: string, unlocked: string] {
  if (name === 'npm') return ['ci', 'install'];
  if (berry) return ['install --immutable', 'install --no-immutable'];
  return ['install --frozen-lockfile', name === 'pnpm' ? 'install --no-frozen-lockfile' : 'install'];
}

/** The manager of the packages under `root`, by `packageManager` and then by lockfile. */
export async function packageManagerOf(root: string, env: Environment): Promise<PackageManager> {
  const { name, version } = await chooseManager(root);
  const berry = name === 'yarn' && (await isBerry(root, version));
  const found = await findProgram(name, env);
  const fits = async (program: string) =>
    berry ? reachesBerry(program, root) : name !== 'pnpm' || version !== undefined || readsLockfile(program, root, env);
  const isInstalled = name === 'npm' || (found !== undefined && (await fits(found)));
  const fetched = berry
    ? `--package @yarnpkg/cli-dist@${version ?? '4'} yarn`
    : `${name}@${version ?? (await usualVersion(name, root))}`;
  const program = isInstalled ? name : `npx --yes ${fetched}`;
  const [locked, unlocked] = installsOf(name, berry);
  const isLocked = Boolean(await firstPresent(root, LOCKFILES[name]));
  const lenience = name === 'npm' ? ' --force' : name === 'yarn' && !berry ? ' --ignore-engines' : '';
  const executor = name === 'npm' ? 'npx --no-install' : `${program} ${name === 'pnpm' ? 'exec' : 'run'}`;
  const whyFetched = found ? 'the one on PATH is another version' : 'it is not on PATH';
  return {
    label: isInstalled ? name : `${name} (through npx, as ${whyFetched})`,
    install: `${program} ${isLocked ? locked : unlocked}`,
    unlockedInstall: isLocked || lenience ? `${program} ${unlocked}${lenience}` : undefined,
    run: (script, flags) => `${program} run ${script}${flags ? `${name === 'npm' ? ' --' : ''} ${flags}` : ''}`,
    exec: (command) => `${executor} ${command}`,
  };
}
