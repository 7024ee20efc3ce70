/// <reference lib="esnext.disposable" preserve="true" />
import path from 'node:path';
import { BrowserPool } from './browser/launch/pool.ts';
import type { Environment, RunEvent } from './core/context.ts';
import { INTERRUPTED, toDefect } from './core/defect.ts';
import type { RunRequest, VerifyRequest } from './core/request.ts';
import { type Refusal, refusalOf } from './core/verdict.ts';
import { runOperation } from './operations/run.ts';
import type { Services } from './pipeline/services.ts';
import { type RunResult, runResult } from './report/run-result.ts';
import { type VerifyResult, verifyResult } from './report/verify-result.ts';

export type { Assertion } from './core/assertions.ts';
export type { CauseType, FailureAnalysis } from './core/attempt.ts';
export type { Config, Flow, Mock } from './core/config.ts';
export type { RunEvent } from './core/context.ts';
export type { Defect } from './core/defect.ts';
export type { FailureCase } from './core/failure-case.ts';
export type { Cause } from './core/finding.ts';
export type { FailureType } from './core/finding-codes.ts';
export type { FixResult } from './core/fix.ts';
export type { Step } from './core/steps.ts';
export type { Refusal, Verdict } from './core/verdict.ts';
export { AgentFixer, type AgentFixerConfig, type AgentFixResult, type ProposedFix } from './library/agent-fixer.ts';
export { type FixAttempt, FixWright, type FixWrightConfig } from './library/fix-wright.ts';
export { type ValidationConfig, type ValidationResult, ValidationRunner } from './library/validation-runner.ts';
export type { BashInfo, EditInfo, GlobInfo, GrepInfo, ReadInfo, VerbosityLevel } from './repair/agent/events.ts';
export type { RunFailure, RunResult } from './report/run-result.ts';
export type { VerifyFinding, VerifyResult } from './report/verify-result.ts';

export interface CallOptions {
  /** The project's folder; the process's own by default. */
  cwd?: string;
  env?: Environment;
  /** Aborting it ends the run as unverified. */
  signal?: AbortSignal;
  onEvent?(event: RunEvent): void;
}

export interface RunOptions extends RunRequest, CallOptions {
  /** Adds the whole record as `raw`, with no size limit. */
  full?: boolean;
}

export interface VerifyOptions extends VerifyRequest, CallOptions {}

async function call<Request, Result>(
  options: Request & CallOptions,
  operate: (request: Omit<Request, keyof CallOptions>, services: Services) => Promise<Result>,
): Promise<Result | Refusal> {
  const { cwd = '.', env = process.env, signal = new AbortController().signal, onEvent, ...request } = options;
  await using browsers = new BrowserPool();
  try {
    return await operate(request, { cwd: path.resolve(cwd), env, signal, browsers, emit: onEvent ?? (() => {}) });
  } catch (error) {
    return refusalOf(signal.aborted ? INTERRUPTED : toDefect(error));
  }
}

/** Does what `looksee run` does, and resolves to the same document. It prints nothing and does not reject. */
export function run(options: RunOptions = {}): Promise<RunResult | Refusal> {
  return call(options, async ({ full, ...request }, services) =>
    runResult(await runOperation.call(request, services), { full }),
  );
}

/** The same for `looksee verify`. */
export function verify(options: VerifyOptions = {}): Promise<VerifyResult | Refusal> {
  return call(options, async (request, services) => {
    const { verifyOperation } = await import('./operations/verify.ts');
    return verifyResult(await verifyOperation.call(request, services));
  });
}
