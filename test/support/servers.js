import { commitAll, git } from './git.js';
import { makeProject } from './project.js';

/** Serves `page.txt`, or what the build made of it, and tells how it was started. */
const SERVER = `
const fs = require('node:fs');
const mode = process.argv[2];
require('node:http')
  .createServer((request, response) => {
    const page = fs.readFileSync(mode === 'dev' ? 'page.txt' : 'built.txt', 'utf8');
    const before = fs.readdirSync(process.env.DATA_DIR);
    if (request.url === '/write') fs.writeFileSync(process.env.DATA_DIR + '/written', '');
    response.end(JSON.stringify({ mode, page, data: before }));
  })
  .listen(process.env.PORT, '127.0.0.1');
`;
const BUILD = `
const fs = require('node:fs');
if (process.env.BUILD_COUNT) fs.appendFileSync(process.env.BUILD_COUNT, 'x');
if (process.env.OFFLINE) throw new Error('getaddrinfo ENOTFOUND fonts.example');
const page = fs.readFileSync('page.txt', 'utf8');
if (page.includes('broken')) {
  console.error('page.txt: error TS1005: cannot compile ' + (process.env.API_TOKEN ?? ''));
  process.exit(1);
}
fs.writeFileSync('built.txt', page);
`;

export const SCRIPTS = { build: 'node build.js', start: 'node server.js production', dev: 'node server.js dev' };
export const RUNBOOK = { build: 'node build.js', serve: { cmd: 'node server.js configured' } };

/** A committed Node app that needs no install. */
export function makeServerRepository(files = {}) {
  const folder = makeProject({
    'package.json': { scripts: SCRIPTS },
    'server.js': SERVER,
    'build.js': BUILD,
    'page.txt': 'first',
    '.gitignore': 'built.txt\n.env\n',
    ...files,
  });
  git(folder, 'init', '--initial-branch=main');
  git(folder, 'config', 'user.name', 'Test');
  git(folder, 'config', 'user.email', 'test@example.com');
  commitAll(folder);
  return folder;
}
