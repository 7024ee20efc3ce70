import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';

// The package resolves its own name, from the build and from the source alike.
const manifest = createRequire(import.meta.url).resolve('looksee/package.json');

/** A path within the installed package. */
export function packagePath(...parts: string[]): string {
  return path.join(path.dirname(manifest), ...parts);
}

export const VERSION: string = JSON.parse(fs.readFileSync(manifest, 'utf8')).version;

/** `NODE_OPTIONS` with which each Node process loads one of our preloads too. */
export function withPreload(nodeOptions: string | undefined, name: 'coverage' | 'network'): string {
  const preload = `--require ${JSON.stringify(packagePath(`dist/${name}-preload.cjs`))}`;
  return [nodeOptions, preload].filter(Boolean).join(' ');
}
