// Checks the example shop, breaks a copy of it as a careless edit would, and checks it again.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const shop = fs.mkdtempSync(path.join(os.tmpdir(), 'looksee-demo-'));
fs.cpSync(path.join(root, 'example'), shop, { recursive: true });

function looksee(title, args, expectedExit) {
  console.log(`\n── ${title}\n$ looksee ${args.join(' ')}`);
  const options = { cwd: shop, stdio: 'inherit', env: { ...process.env, LOOKSEE_DAEMON: '0' } };
  const { status } = spawnSync(process.execPath, [path.join(root, 'bin/looksee.js'), ...args, '-o', 'pretty'], options);
  if (status !== expectedExit) throw new Error(`The demo expected exit code ${expectedExit}, and got ${status}.`);
}

function edit(file, before, after) {
  const target = path.join(shop, file);
  fs.writeFileSync(target, fs.readFileSync(target, 'utf8').replace(before, after));
}

const server = spawn(process.execPath, ['server.js'], { cwd: shop, env: { ...process.env, PORT: '0' } });
try {
  const url = String(await once(server.stdout, 'data')).trim();
  looksee('The shop as it is', ['run', '--url', url], 0);
  edit('public/app.js', 'sum + item.price', 'sum + item.plant.price');
  looksee('After a careless edit to the basket', ['run', '--url', url], 1);
  console.log(`\nThe broken copy and its runs are in ${shop}`);
} finally {
  server.kill();
}
