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
