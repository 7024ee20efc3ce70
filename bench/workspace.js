import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { runOnce } from './measure.js';

export const ROOT = fileURLToPath(new URL('..', import.meta.url));
const BIN = path.join(ROOT, 'bin/looksee.js');

/** A temporary folder with its own daemon, and the example shop being served. */
export class Workspace {
  folder = fs.mkdtempSync(path.join(os.tmpdir(), 'looksee-bench-'));
  #servers = [];

  static async create() {
    const workspace = new Workspace();
    fs.symlinkSync(path.join(ROOT, 'node_modules'), path.join(workspace.folder, 'node_modules'));
    const shop = workspace.start([path.join(ROOT, 'example/server.js')], { env: { PORT: '0' } });
    workspace.shopUrl = String(await once(shop.stdout, 'data')).trim();
    const installed = await runOnce(workspace.looksee('install', workspace.folder, { args: ['install', '--json'] }));
    workspace.browser = JSON.parse(installed.output).executable;
    return workspace;
  }

  /** Starts a Node server that ends with the workspace. */
  start(args, { cwd, env }) {
    const options = { cwd, env: { ...process.env, ...env }, detached: true, stdio: ['ignore', 'pipe', 'ignore'] };
    const child = spawn(process.execPath, args, options);
    this.#servers.push(child);
    return child;
  }

  stop(child) {
    this.#servers = this.#servers.filter((other) => other !== child);
    if (child.exitCode === null) process.kill(-child.pid, 'SIGKILL');
  }

  /** Writes a project. It is a git repository, because Looksee does more work in one. */
  project(name, files) {
    const folder = path.join(this.folder, name);
    for (const [file, content] of Object.entries(files)) {
      fs.mkdirSync(path.dirname(path.join(folder, file)), { recursive: true });
      fs.writeFileSync(path.join(folder, file), typeof content === 'string' ? content : JSON.stringify(content));
    }
    execFileSync('git', ['init', '--quiet'], { cwd: folder });
    return folder;
  }

  /** A repository that holds the example shop. */
  shop(name) {
    const folder = this.project(name, { '.gitignore': '.looksee\n' });
    const filter = (file) => path.basename(file) !== '.looksee';
    fs.cpSync(path.join(ROOT, 'example'), folder, { recursive: true, filter });
    this.commit(folder);
    return folder;
  }

  commit(cwd) {
    const identity = ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.com', '-c', 'commit.gpgSign=false'];
    for (const args of [
      ['add', '--all'],
      ['commit', '--quiet', '--message', 'Start'],
    ])
      execFileSync('git', [...identity, ...args], { cwd });
  }

  looksee(name, cwd, { args = ['run'], daemon = true, exit } = {}) {
    const env = {
      XDG_RUNTIME_DIR: this.folder,
      XDG_CACHE_HOME: path.join(this.folder, 'cache'),
      LOOKSEE_DAEMON: daemon ? '1' : '0',
    };
    const contender = { name, args: [BIN, ...args], cwd, env, exit };
    const daemonPid = async () => {
      await runOnce(this.looksee('look', this.folder, { args: ['look', this.shopUrl] }));
      return (await this.daemon('status')).pid;
    };
    return daemon ? { ...contender, daemonPid } : contender;
  }

  async daemon(action) {
    return JSON.parse(
      (await runOnce(this.looksee(action, this.folder, { args: ['daemon', action, '--json'] }))).output,
    );
  }

  /** Leaves a project, and the machine, as they were before its first `verify`. */
  async forgetAllButInstalls(project) {
    await this.daemon('stop');
    const cache = path.join(this.folder, 'cache/looksee');
    fs.mkdirSync(cache, { recursive: true });
    const cached = fs.readdirSync(cache).flatMap((name) => (name === 'installs' ? [] : path.join(cache, name)));
    for (const folder of [path.join(project, '.looksee'), ...cached])
      fs.rmSync(folder, { recursive: true, force: true });
  }

  async remove() {
    await this.daemon('stop');
    for (const child of this.#servers) this.stop(child);
    fs.rmSync(this.folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
