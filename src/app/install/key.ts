import { createHash } from 'node:crypto';
import fs from 'node:fs/promises';
import path from 'node:path';
import which from 'which';
import type { Environment } from '../../core/context.ts';
import { readText } from '../../host/files.ts';
import { type GitContext, git } from '../../host/git.ts';
import { gitIn, gitlinksOf, records } from '../../host/git-objects.ts';
import { digestOf } from '../../host/uncommitted.ts';
import type { Command } from '../start/commands.ts';
import type { Variables } from '../start/environment.ts';

export interface Install {
  command: Command;
  /** The run-book's variables, as written. */
  variables?: Variables;
  copied: string[];
}

const KEY_FORMAT = 1;
export const LOCKFILE =
  /(?:^|\/)(?:package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|bun\.lockb?|(?:yarn|uv|poetry|pdm|Pipfile|Gemfile|composer)\.lock)$/;
const MANIFEST =
  /(?:^|\/)(?:package\.json|pnpm-workspace\.yaml|\.pnpmfile\.cjs|\.npmrc|\.yarnrc(?:\.yml)?|bunfig\.toml|pyproject\.toml|setup\.(?:py|cfg)|Pipfile|Gemfile|composer\.json|\.nvmrc|\.(?:node|python)-version|\.tool-versions|[^/]*(?:requirements|constraints)[^/]*\.(?:txt|in)|requirements\/.*|patches\/.*|\.yarn\/(?:releases|plugins)\/.*|[^/]*\.prisma)$/;
const SETTING = /^(?:NODE_ENV|npm_config_(?:omit|include|production|ignore_scripts|legacy_peer_deps|install_links))$/i;

/** Packages that an install may copy out of the repository itself, where a lockfile would not show an edit. */
async function localPackages(root: string, manifests: string[]): Promise<string[]> {
  const found = manifests.map(async (file) => {
    if (!/(?:package\.json|pnpm-workspace\.yaml|\.npmrc)$/.test(file)) return [];
    const text = (await readText(path.join(root, file)).catch(() => '')) ?? '';
    if (/"injected"\s*:\s*true|inject-?workspace-?packages/i.test(text)) return ['.'];
    const targets = [...text.matchAll(/"file:([^"]+)"|:\s*"(\.[^"]*\.(?:tgz|tar\.gz))"/g)];
    return targets.map(([, folder, archive]) => path.join(path.dirname(file), folder ?? archive ?? '', '.'));
  });
  return (await Promise.all(found)).flat().map((target) => target.replace(/\/$/, ''));
}

/** Tells versions of a program apart without starting it. */
async function programStamp(name: string, env: Environment): Promise<string> {
  const file = name.includes('/') ? null : await which(name, { nothrow: true, path: env.PATH });
  if (!file) return '';
  const { size, mtimeMs } = await fs.stat(file);
  return `${await fs.realpath(file)} ${size} ${mtimeMs}`;
}

/** A hash of all that decides what an install leaves behind, and the `package.json` files among that. */
export async function installKey(context: GitContext, root: string, { command, variables, copied }: Install) {
  const inRoot = gitIn(context, root);
  const [tracked, submodules] = await Promise.all([git(inRoot, 'ls-files', '-z'), gitlinksOf(inRoot, 'HEAD')]);
  const files = [...records(tracked), ...copied];
  const manifests = files.filter((file) => LOCKFILE.test(file) || MANIFEST.test(file));
  const words = command.text.split(/[\s;&|'"=()]+/).filter(Boolean);
  const named = new Set(words.map((word) => path.relative(root, path.resolve(command.cwd, word))));
  const local = await localPackages(root, manifests);
  const isLocal = (file: string) => local.some((at) => at === '.' || file === at || file.startsWith(`${at}/`));
  const inputs = new Set([...manifests, ...files.filter((file) => named.has(file) || isLocal(file))]);

  const hash = createHash('sha256');
  for (const file of inputs) hash.update(`${file}\0${await digestOf(path.join(root, file))}\0`);
  const programs = await Promise.all(['node', words[0] ?? ''].map((name) => programStamp(name, command.env)));
  const settings = Object.entries(command.env).filter(([name]) => SETTING.test(name));
  const machine = [process.version, process.platform, process.arch, programs, settings.sort()];
  hash.update(
    JSON.stringify([KEY_FORMAT, command.text, path.relative(root, command.cwd), variables, submodules, machine]),
  );
  const packageFiles = manifests.filter((file) => path.basename(file) === 'package.json');
  return { key: hash.digest('hex').slice(0, 32), packageFiles };
}
