import path from 'node:path';
import { BrowserPool } from './browser/pool.ts';
import type { Environment, RunEvent } from './core/context.ts';
import { INTERRUPTED, toDefect } from './core/defect.ts';
import type { RunRequest } from './core/request.ts';
import { type Refusal, refusalOf } from './core/verdict.ts';
import { runOperation } from './operations/run.ts';
import { type RunResult, runResult } from './operations/run-result.ts';

export type { Assertion } from './core/assertions.ts';
export type { Config, Flow, Mock } from './core/config.ts';
export type { RunEvent } from './core/context.ts';
export type { Defect } from './core/defect.ts';
export type { Cause, FailureType } from './core/finding.ts';
export type { Step } from './core/steps.ts';
export type { Refusal, Verdict } from './core/verdict.ts';
export type { RunFailure, RunResult } from './operations/run-result.ts';

export interface RunOptions extends RunRequest {
  /** The project's folder; the process's own by default. */
  cwd?: string;
  env?: Environment;
  /** Aborting it ends the run as unverified. */
  signal?: AbortSignal;
  onEvent?(event: RunEvent): void;
  /** Adds the whole record as `raw`, with no size limit. */
  full?: boolean;
}

/** Does what `looksee run` does, and resolves to the same document. It prints nothing and does not reject. */
export async function run(options: RunOptions = {}): Promise<RunResult | Refusal> {
  const { cwd = '.', env = process.env, signal = new AbortController().signal, onEvent, full, ...request } = options;
  await using browsers = new BrowserPool();
  try {
    const services = { cwd: path.resolve(cwd), env, signal, browsers, emit: onEvent ?? (() => {}) };
    return runResult(await runOperation.call(request, services), { full });
  } catch (error) {
    return refusalOf(signal.aborted ? INTERRUPTED : toDefect(error));
  }
}
