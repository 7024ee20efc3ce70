import fs from 'node:fs/promises';
import path from 'node:path';
import jsonc from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { parseDocument } from 'yaml';
import { exists, readText, unlessMissing } from '../../host/files.ts';

const NEVER_SOURCE = /^(?:\.|node_modules$|__pycache__$|venv$)/;

/** The first of these names that exists in the folder. */
export async function firstPresent(folder: string, names: readonly string[]): Promise<string | undefined> {
  for (const name of names) if (await exists(path.join(folder, name))) return name;
  return undefined;
}

/** A file's text; empty if there is none. */
export async function readTextFile(folder: string, name: string): Promise<string> {
  const file = path.join(folder, name);
  return ((await unlessMissing(fs.stat(file)))?.isFile() && (await readText(file))) || '';
}

/** What can be read of a JSON file. A broken one is left for its own tool to complain of. */
export async function readJsonFile(folder: string, name: string): Promise<unknown> {
  return jsonc.parse(await readTextFile(folder, name));
}

/** Undefined where the parser refuses the text: a broken file is left for its own tool to complain of. */
export function unlessBroken<Value>(parse: () => Value): Value | undefined {
  try {
    return parse();
  } catch {
    return undefined;
  }
}

export function fromYaml(text: string): unknown {
  return unlessBroken(() => parseDocument(text, { merge: true, logLevel: 'silent', uniqueKeys: false }).toJS());
}

export async function readTomlFile(folder: string, name: string): Promise<unknown> {
  const text = await readTextFile(folder, name);
  return unlessBroken(() => parseToml(text));
}

/** What the first group of a global pattern catches, each time that it matches. */
export function captures(text: string, pattern: RegExp): string[] {
  return [...text.matchAll(pattern)].map(([, found = '']) => found);
}

/** The code of a tool's configuration, such as `next.config`, without its comments. */
export async function configCode(folder: string, stem: string): Promise<string> {
  const names = ['ts', 'js', 'mjs', 'mts', 'cjs'].map((extension) => `${stem}.${extension}`);
  const name = await firstPresent(folder, names);
  return name ? (await readTextFile(folder, name)).replace(/(?:^|\s)(?:\/\/.*|\/\*[\s\S]*?\*\/)/g, ' ') : '';
}

export async function subfolders(folder: string): Promise<string[]> {
  const entries = (await unlessMissing(fs.readdir(folder, { withFileTypes: true }))) ?? [];
  const kept = entries.filter((entry) => entry.isDirectory() && !NEVER_SOURCE.test(entry.name));
  return kept.map(({ name }) => path.join(folder, name)).sort();
}

/** A folder and those above it, as far as its repository's root. */
export async function upToRepository(folder: string): Promise<string[]> {
  const parent = path.dirname(folder);
  if (parent === folder || (await exists(path.join(folder, '.git')))) return [folder];
  return [folder, ...(await upToRepository(parent))];
}

/** The way from one folder to another, with `/`; undefined if they are the same. */
export function wayTo(from: string, to: string): string | undefined {
  return path.relative(from, to).replaceAll(path.sep, '/') || undefined;
}
