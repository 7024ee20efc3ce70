import { once } from 'node:events';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { watch } from 'chokidar';
import { type GitContext, git } from './git.ts';

/** Dependencies, hidden folders (where tools keep their caches and Looksee its runs) and editors' swap files. */
const NEVER_SOURCE = /(?:^|\/)(?:node_modules|__pycache__|\.(?!env\b)[^/]*)(?:\/|$)|~$/;
/** An editor or a formatter writes several files at once. */
const QUIET_MS = 150;
const MOST_ASKED = 200;

async function isIgnoredByGit(context: GitContext, files: string[]): Promise<boolean> {
  if (files.length > MOST_ASKED || files.some((file) => path.basename(file).startsWith('.env'))) return false;
  const ignored = await git(context, 'check-ignore', '--', ...files).catch(() => '');
  return ignored.split('\n').filter(Boolean).length === files.length;
}

/** Yields at once, then after each batch of changes under `cwd`, until the signal aborts. */
export async function* sourceChanges(context: GitContext, outputs: string[]): AsyncGenerator<string[]> {
  const { cwd, signal } = context;
  const isOutput = (file: string) => outputs.some((output) => file.startsWith(path.resolve(cwd, output)));
  const ignored = (file: string) =>
    NEVER_SOURCE.test(path.relative(cwd, file).replaceAll(path.sep, '/')) || isOutput(file);
  const changed = new Set<string>();
  const watcher = watch(cwd, { ignored, ignoreInitial: true, ignorePermissionErrors: true, followSymlinks: false });
  watcher.on('all', (event, file) => event.endsWith('Dir') || changed.add(path.relative(cwd, file)));
  try {
    await once(watcher, 'ready', { signal });
    yield [];
    for (;;) {
      signal.throwIfAborted();
      if (changed.size === 0) await once(watcher, 'all', { signal });
      await sleep(QUIET_MS, undefined, { signal });
      const files = [...changed];
      changed.clear();
      if (files.length > 0 && !(await isIgnoredByGit(context, files))) yield files;
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    await watcher.close();
  }
}
