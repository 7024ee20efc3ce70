import { execFileSync } from 'node:child_process';

const IDENTITY = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];

export const git = (cwd, ...args) => execFileSync('git', [...IDENTITY, ...args], { cwd, stdio: 'pipe' }).toString();

export function commitAll(folder) {
  git(folder, 'add', '--all');
  git(folder, 'commit', '--allow-empty', '--message', 'Change');
}
