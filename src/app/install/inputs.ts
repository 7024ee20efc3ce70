import path from 'node:path';
import jsonc from 'jsonc-parser';
import { readText } from '../../host/files.ts';
import { captures } from '../derive/folder.ts';
import type { StartCommand } from '../start/commands.ts';
import { isPlainInstall } from './installers.ts';

export const LOCKFILE =
  /(?:^|\/)(?:package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|bun\.lockb?|(?:yarn|uv|poetry|pdm|Pipfile|Gemfile|composer)\.lock)$/;
const MANIFEST =
  /(?:^|\/)(?:package\.json|pnpm-workspace\.yaml|\.pnpmfile\.cjs|\.npmrc|\.yarnrc(?:\.yml)?|bunfig\.toml|pyproject\.toml|uv\.toml|setup\.(?:py|cfg)|Pipfile|Gemfile|composer\.json|\.nvmrc|\.(?:node|python)-version|\.tool-versions|[^/]*(?:requirements|constraints)[^/]*\.(?:txt|in)|requirements\/.*|patches\/.*|\.yarn\/(?:releases|plugins)\/.*|[^/]*\.(?:prisma|patch))$/;
const INJECTS = /"injected"\s*:\s*true|inject-?workspace-?packages/i;
const DEPENDENCY_FIELD = /ependencies$|^(?:overrides|resolutions|pnpm)$/;

const textsIn = (value: unknown): string[] =>
  typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(textsIn);

/** What a manifest names that may be a path: an install can copy from there, and a lockfile would not show an edit. */
function pathsNamedBy(file: string, text: string): string[] {
  if (path.basename(file) === 'package.json') {
    const fields = Object.entries(jsonc.parse(text) ?? {}).filter(([name]) => DEPENDENCY_FIELD.test(name));
    return textsIn(fields.map(([, value]) => value)).flatMap((spec) => spec.replace(/^file:(?:\/\/)?/, '') || []);
  }
  if (file.endsWith('.yaml')) return captures(text, /\bfile:([^\s'"]+)/g);
  if (!/\.(?:txt|in)$/.test(file)) return [];
  return captures(text, /^\s*(?:-[rcf]|--(?:requirement|constraint|find-links))[\s=]*(\S+)/gm);
}

/** Those of a checkout's files that decide what an install leaves; undefined if it reads files from elsewhere too. */
export async function installInputs(
  root: string,
  files: string[],
  command: StartCommand,
): Promise<string[] | undefined> {
  const words = command.text.split(/[\s;&|'"=()]+/).filter(Boolean);
  const named = new Set(words.map((word) => path.relative(root, path.resolve(command.cwd, word))));
  const inputs = new Set(files.filter((file) => LOCKFILE.test(file) || MANIFEST.test(file) || named.has(file)));
  let readsAll = !isPlainInstall(command.text);
  for (const file of inputs) {
    if (LOCKFILE.test(file) || !/(?:package\.json|\.(?:yaml|npmrc|txt|in))$/.test(file)) continue;
    const text = (await readText(path.join(root, file)).catch(() => '')) ?? '';
    readsAll ||= INJECTS.test(text);
    for (const target of pathsNamedBy(file, text)) {
      if (/^~?\//.test(target)) return undefined;
      const place = path.join(path.dirname(file), target, '.').replace(/\/$/, '');
      for (const one of files) if (place === '.' || one === place || one.startsWith(`${place}/`)) inputs.add(one);
    }
  }
  return readsAll ? files : [...inputs];
}
