import fs from 'node:fs';
import path from 'node:path';

/** What an operation is given. It keeps its events, and `abort` interrupts it. */
export function makeContext(cwd, more = {}) {
  const controller = new AbortController();
  const env = { ...process.env, ...more };
  const events = [];
  return {
    cwd,
    env,
    signal: controller.signal,
    emit: (event) => events.push(event),
    events,
    abort: () => controller.abort(),
    said: (kind) => events.filter(({ type }) => type === kind).map(({ text }) => text),
    cached: (name) => {
      const folder = path.join(env.XDG_CACHE_HOME, 'looksee', name);
      return fs.readdirSync(folder).map((entry) => path.join(folder, entry));
    },
  };
}
