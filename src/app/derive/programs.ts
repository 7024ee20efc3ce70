import path from 'node:path';
import which from 'which';
import type { Environment } from '../../core/context.ts';
import { swallow } from '../../host/debug-log.ts';
import { runProgram } from '../../host/programs.ts';
import { inheritedEnvironment } from '../start/environment.ts';

const PROBE_LIMIT_MS = 20_000;

/** Every program of this name that a project's commands would find, the first first. */
export async function findPrograms(name: string, env: Environment): Promise<readonly string[]> {
  const folders = inheritedEnvironment(env).PATH || path.delimiter;
  return (await which(name, { all: true, nothrow: true, path: folders })) ?? [];
}

export async function findProgram(name: string, env: Environment): Promise<string | undefined> {
  return (await findPrograms(name, env))[0];
}

/** What a program prints. One that is missing or broken is simply not the one to use. */
export async function outputOf(
  program: string,
  args: string[],
  cwd: string,
  env: Environment,
): Promise<string | undefined> {
  const answer = runProgram(program, args, { cwd, env, timeout: PROBE_LIMIT_MS });
  return (await answer.catch(swallow))?.stdout.trim();
}
