import { BrowserPool } from '../browser/pool.ts';
import { main } from './main.ts';
import type { Outlet } from './terminal.ts';

function outlet(stream: NodeJS.WriteStream): Outlet {
  // A reader that stops early, such as `head`, is no error.
  stream.on('error', () => {});
  return { isTTY: Boolean(stream.isTTY), write: (text) => void stream.write(text) };
}

const interruption = new AbortController();
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
  process.on(signal, () => (interruption.signal.aborted ? process.exit(2) : interruption.abort()));
}

await using browsers = new BrowserPool();
process.exitCode = await main(
  {
    args: process.argv.slice(2),
    cwd: process.cwd(),
    env: process.env,
    stdout: outlet(process.stdout),
    stderr: outlet(process.stderr),
    interactive: Boolean(process.stdin.isTTY && process.stdout.isTTY),
    signal: interruption.signal,
  },
  browsers,
);
