import { setTimeout as sleep } from 'node:timers/promises';
import { OutputLog } from '../app/start/output-log.ts';
import type { GitContext } from '../host/git.ts';
import { startSupervised } from '../host/supervised.ts';

export interface CommandResult {
  /** Null if it was ended. */
  exitCode: number | null;
  timedOut: boolean;
  output: string;
}

/** The shell's own codes for a program that it cannot find or start. */
export const cannotStart = ({ exitCode }: Pick<CommandResult, 'exitCode'>): boolean =>
  exitCode === 126 || exitCode === 127;

export function endingOf({ timedOut, exitCode }: CommandResult, limitMs: number): string {
  return timedOut ? `timed out after ${limitMs} ms` : `exited with ${exitCode ?? 'a signal'}`;
}

/** Runs a shell command to its end or its limit, and then ends all that it started. */
export async function runScriptCommand(
  { cwd, env, signal }: GitContext,
  script: string,
  limitMs: number,
): Promise<CommandResult> {
  signal.throwIfAborted();
  const log = new OutputLog();
  await using child = await startSupervised({
    script,
    cwd,
    env,
    keepInputOpen: false,
    onOutput: (text) => log.add(text),
  });
  const finished = new AbortController();
  const limit = sleep(limitMs, undefined, { signal: AbortSignal.any([signal, finished.signal]) }).catch(
    () => undefined,
  );
  const exit = await Promise.race([child.exited, limit]);
  finished.abort();
  signal.throwIfAborted();
  return { exitCode: exit?.code ?? null, timedOut: !exit, output: log.text() };
}
