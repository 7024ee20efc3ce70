// Breaks copies of the two examples as careless edits would, compares changes with their base, and repairs a flow.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
let project;

function looksee(title, args, expectedExit) {
  console.log(`\n── ${title}\n$ looksee ${args.join(' ')}`);
  const options = { cwd: project, stdio: 'inherit', env: { ...process.env, LOOKSEE_DAEMON: '0' } };
  const { status } = spawnSync(process.execPath, [path.join(root, 'bin/looksee.js'), ...args, '-o', 'pretty'], options);
  if (status !== expectedExit) throw new Error(`The demo expected exit code ${expectedExit}, and got ${status}.`);
}

function edit(file, before, after) {
  const target = path.join(project, file);
  fs.writeFileSync(target, fs.readFileSync(target, 'utf8').replace(before, after));
}

function git(...args) {
  const identity = ['-c', 'user.name=Demo', '-c', 'user.email=demo@example.com', '-c', 'commit.gpgSign=false'];
  return execFileSync('git', [...identity, ...args], { cwd: project, stdio: 'pipe', encoding: 'utf8' }).trim();
}

function openCopyOf(example) {
  project = fs.mkdtempSync(path.join(os.tmpdir(), 'looksee-demo-'));
  fs.cpSync(path.join(root, example), project, { recursive: true });
  git('init');
  git('add', '--all');
  git('commit', '--no-verify', '--message', 'Begin');
}

openCopyOf('example-journal');
edit('api/server.js', 'text.trim()', 'text.trimmed()');
looksee('A journal with an API, a database and a sign-in, after a slip in the API', ['verify'], 1);
edit('api/server.js', 'text.trimmed()', 'text.trim()');
edit('api/server.js', 'order by id', 'order by id desc');
looksee('With that mended, and the newest entry first', ['verify'], 0);

openCopyOf('example');
const server = spawn(process.execPath, ['server.js'], { cwd: project, env: { ...process.env, PORT: '0' } });
try {
  const url = String(await once(server.stdout, 'data')).trim();
  looksee('The shop as it is', ['run', '--url', url], 0);
  edit('public/app.js', 'sum + item.price', 'sum + item.plant.price');
  looksee('After a careless edit to the basket', ['run', '--url', url], 1);
} finally {
  server.kill();
}

edit('public/app.js', 'sum + item.plant.price', 'sum + item.price');
edit('server.js', 'price: 14.5', 'price: 14.9');
looksee('With that mended, a price changed, and no server running', ['verify'], 0);
looksee('What moved', ['diff'], 0);

edit('looksee.config.json', '"role": "button", "name": "Sign in"', '"selector": "#submit"');
git('commit', '--all', '--no-verify', '--message', 'Raise a price, and find a button by its id');
edit('public/index.html', 'id="submit"', 'id="enter"');
looksee('After the sign-in button got a new id', ['verify'], 1);
looksee('The repair, which needs no model and no key', ['fix'], 0);
const branch = git('branch', '--list', '--format=%(refname:short)', 'fix/*');
console.log(`\n$ git show ${branch}\n${git('show', '--format=%s', '--unified=0', branch)}`);
