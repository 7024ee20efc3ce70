// Every process that Looksee starts is started here, so that each is in the debug log.
import { type ChildProcess, execFile, type SpawnOptions, spawn } from 'node:child_process';
import path from 'node:path';
import { promisify } from 'node:util';
import which from 'which';
import type { Environment } from '../core/context.ts';
import { logCommand } from './debug-log.ts';

export interface ProgramOptions {
  cwd?: string;
  env?: Environment;
  signal?: AbortSignal;
  /** In milliseconds. */
  timeout?: number;
  /** The program's whole input. */
  input?: string;
  /** `latin1` keeps one character for each byte. */
  encoding?: 'utf8' | 'latin1';
}

/** What `runProgram` rejects with. `killed` is set when the time ran out. */
export type ProgramError = Error & { stdout: string; stderr: string; killed?: boolean };

const MOST_OUTPUT_BYTES = 256 * 1024 * 1024;

function logged(child: ChildProcess, command: string): ChildProcess {
  const startedAt = Date.now();
  logCommand(`start: ${command}`);
  child.once('exit', (code, signal) => logCommand(`exit ${code ?? signal}: ${command}`, startedAt));
  if (child.pid === undefined) logCommand(`not started: ${command}`, startedAt);
  return child;
}

/** Runs a program to its end, and rejects unless it exits with 0. */
export async function runProgram(
  program: string,
  args: string[],
  { input, encoding = 'utf8', ...options }: ProgramOptions = {},
): Promise<{ stdout: string; stderr: string }> {
  const running = promisify(execFile)(program, args, { ...options, encoding, maxBuffer: MOST_OUTPUT_BYTES });
  const { stdin } = logged(running.child, [program, ...args].join(' '));
  // A program need not read its input.
  stdin?.on('error', () => {}).end(input);
  return await running;
}

/** Starts a program whose streams or lifetime the caller looks after. `command` is how the log names it. */
export function startProgram(
  program: string,
  args: string[],
  options: SpawnOptions,
  command = [program, ...args].join(' '),
): ChildProcess {
  return logged(spawn(program, args, options), command);
}

/** The first program of this name on a search path. An empty path finds nothing, not what is on our own. */
export function findOnPath(name: string, searchPath: string | undefined): string | undefined {
  return which.sync(name, { nothrow: true, path: searchPath || path.delimiter }) ?? undefined;
}
