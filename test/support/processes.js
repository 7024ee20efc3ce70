import { execFileSync, spawnSync } from 'node:child_process';
import { vi } from 'vitest';

/** Repeats a check until it holds. The limit only ends a test that has failed. */
export const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 50 });

function table() {
  const rows = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,stat='], { encoding: 'utf8' }).trim().split('\n');
  const parsed = rows.map((row) => row.trim().split(/\s+/));
  return parsed.filter(([, , state]) => !state.startsWith('Z')).map(([pid, parent]) => [Number(pid), Number(parent)]);
}

/** Every living process under `pid`. */
export function descendantsOf(pid, rows = table()) {
  return rows.filter(([, parent]) => parent === pid).flatMap(([child]) => [child, ...descendantsOf(child, rows)]);
}

export function stillAlive(pids) {
  const living = new Set(table().map(([pid]) => pid));
  return pids.filter((pid) => living.has(pid));
}

export const deadPid = () => spawnSync(process.execPath, ['--version']).pid;
