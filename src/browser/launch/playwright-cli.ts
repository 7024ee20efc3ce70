import { createRequire } from 'node:module';
import path from 'node:path';

/** The script behind Playwright's own command line, which downloads browsers and serves traces. */
export function playwrightCli(): string {
  return path.join(path.dirname(createRequire(import.meta.url).resolve('playwright-core/package.json')), 'cli.js');
}
