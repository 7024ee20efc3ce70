import { once } from 'node:events';
import type { Environment } from '../core/context.ts';
import { startProgram } from './programs.ts';

const OPENERS: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ['open'],
  win32: ['rundll32', 'url.dll,FileProtocolHandler'],
};

/** Hands an address to the user's desktop, and resolves to whether there was a program to take it. */
export function openAddress(address: string, env: Environment): Promise<boolean> {
  const [program = 'xdg-open', ...args] = OPENERS[process.platform] ?? [];
  // The address may hold the dashboard's token, so the log names only the program.
  const opener = startProgram(program, [...args, address], { env, detached: true, stdio: 'ignore' }, program);
  opener.unref();
  return once(opener, 'spawn').then(Boolean, () => false);
}
