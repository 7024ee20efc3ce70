// The thin client. It loads the rest of Looksee only when no daemon runs the command.
import { isLateAnswer } from '../browser/waiting/late-answer.ts';
import { runInDaemon, wantsDaemon } from '../daemon/client.ts';
import type { OutputStream, Terminal } from '../report/terminal/terminal.ts';

function outlet(stream: NodeJS.WriteStream): OutputStream {
  // A reader that stops early, such as `head`, is no error.
  stream.on('error', () => {});
  return { isTTY: Boolean(stream.isTTY), write: (text) => void stream.write(text) };
}

const interruption = new AbortController();
const interrupt = () => (interruption.signal.aborted ? process.exit(2) : interruption.abort());
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, interrupt);
// Node would exit with 1, which means that the app failed.
process.on('uncaughtException', (error) => {
  if (isLateAnswer(error)) return;
  console.error(error);
  process.exitCode = 2;
  interruption.abort();
});

const args = process.argv.slice(2);
const terminal: Terminal = {
  args: args[0] === 'verify' && args[1] === 'mcp' ? args.slice(1) : args,
  cwd: process.cwd(),
  env: process.env,
  stdout: outlet(process.stdout),
  stderr: outlet(process.stderr),
  get interactive() {
    return Boolean(process.stdout.isTTY && process.stdin.isTTY);
  },
  signal: interruption.signal,
};

let hasActed = false;
const beforeInput = () => {
  hasActed = true;
};
const served = wantsDaemon(terminal) ? await runInDaemon({ ...terminal, beforeInput }) : undefined;
// Starting over after the daemon's death would send the app the same input twice.
if (served === undefined && hasActed) interruption.abort();
process.exitCode = served ?? (await (await import('./local.ts')).runHere(terminal));
