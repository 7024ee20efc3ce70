// npm runs this after `npm ci`, before `npm pack`, and when it installs Looksee from a git URL.
import fs from 'node:fs';

if (fs.existsSync(new URL('../node_modules/rolldown', import.meta.url))) {
  process.argv.push('--types');
  await import('./build.js');
} else {
  console.error('Looksee was not built, because the development dependencies are missing. Run `npm ci` to build it.');
}
