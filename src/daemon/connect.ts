import net from 'node:net';
import type { Environment } from '../core/context.ts';
import { buildFile, daemonEnvironment, socketPath } from './address.ts';

const START_MS = 8000;
const RETRY_MS = 8;

/** Undefined if nothing listens there. */
export function connect(file: string): Promise<net.Socket | undefined> {
  return new Promise((resolve) => {
    const socket = net.connect(file, () => resolve(socket));
    socket.on('error', () => resolve(undefined));
  });
}

/** Connects to this build's daemon, starting it if need be; undefined if it cannot be started. */
export async function reachDaemon(env: Environment): Promise<net.Socket | undefined> {
  const file = socketPath(env);
  if (!file) return undefined;
  const running = await connect(file);
  if (running) return running;

  const { startProgram } = await import('../host/programs.ts');
  let deadline = Date.now() + START_MS;
  // A small young generation keeps the heap from growing with the number of runs.
  const child = startProgram(process.execPath, ['--max-semi-space-size=8', buildFile('daemon.js'), file], {
    cwd: '/',
    env: daemonEnvironment(env),
    detached: true,
    stdio: 'ignore',
  });
  // It also exits when another client's daemon got there first, so there is one more try after that.
  for (const event of ['exit', 'error']) child.on(event, () => (deadline = 0));
  child.unref();
  for (;;) {
    const isLastTry = Date.now() > deadline;
    const socket = await connect(file);
    if (socket || isLastTry) return socket;
    await new Promise((wake) => setTimeout(wake, RETRY_MS));
  }
}
