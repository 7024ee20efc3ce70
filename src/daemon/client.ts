import type { Socket } from 'node:net';
import { isDebugging } from '../host/debug-log.ts';
import type { Terminal } from '../report/terminal/terminal.ts';
import { reachDaemon } from './connect.ts';
import { type DaemonMessage, receive, send } from './protocol.ts';

/** The commands that need a browser, and so gain from a warm one. */
const SERVED = new Set(['run', 'verify', 'look', 'probe']);
const NOT_SERVED = new Set(['--watch', '--server', '--help']);
const ACCEPT_MS = 10_000;

export function wantsDaemon({ args, env }: Terminal): boolean {
  // The debug log is this process's own, so the command is run here.
  if (isDebugging) return false;
  if (!SERVED.has(args[0] ?? '') || args.some((one) => NOT_SERVED.has(one))) return false;
  if (env.LOOKSEE_DAEMON === '0' || env.LOOKSEE_DAEMON === '1') return env.LOOKSEE_DAEMON === '1';
  return !env.CI;
}

function relay(socket: Socket, terminal: Terminal): Promise<number | undefined> {
  const { args, cwd, env, stdout, stderr, signal } = terminal;
  return new Promise((resolve) => {
    // The answer is held back until it is whole, so that a daemon's death cannot leave half of one.
    let answer = '';
    const cancel = () => send(socket, { type: 'cancel' });
    socket.setTimeout(ACCEPT_MS, () => socket.destroy());
    socket.on('close', () => resolve(undefined));
    receive<DaemonMessage>(socket, (message) => {
      if (message.type === 'accepted') socket.setTimeout(0);
      else if (message.type === 'input') terminal.beforeInput?.();
      else if (message.type === 'stdout') answer += message.text;
      else if (message.type === 'stderr') stderr.write(message.text);
      else if (message.type === 'exit') {
        stdout.write(answer);
        resolve(message.code);
        socket.destroy();
      }
    });
    send(socket, { type: 'command', args, cwd, env, isTTY: { stdout: stdout.isTTY, stderr: stderr.isTTY } });
    if (signal.aborted) cancel();
    else signal.addEventListener('abort', cancel);
  });
}

/** Resolves to the exit code; to undefined if no daemon saw the command through, and it must be run here. */
export async function runInDaemon(terminal: Terminal): Promise<number | undefined> {
  const socket = await reachDaemon(terminal.env).catch(() => undefined);
  return socket && relay(socket, terminal);
}
