// The program behind ${LOOKSEE_STATIC_SERVER}: `FOLDER [--single-page]`, on `PORT`.
import fs from 'node:fs';
import { staticServer } from '../app/static-files.ts';

const [folder = '.', ...flags] = process.argv.slice(2);
if (fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
  staticServer(folder, flags.includes('--single-page')).listen(Number(process.env.PORT), '127.0.0.1');
} else {
  console.error(`Error: there is no folder ${folder} to serve.`);
  process.exitCode = 1;
}
