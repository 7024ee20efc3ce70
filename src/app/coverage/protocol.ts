import type { FunctionCounts } from '../../core/coverage.ts';

/** Holds a `CoveragePreloadOptions`, as JSON. */
export const PRELOAD_OPTIONS_VARIABLE = 'LOOKSEE_COVERAGE';
/** Marks the request by which Looksee sees whether a server is up. Nobody compares its answer. */
export const READINESS_HEADER = 'x-looksee-ready';

/**
 * What the preload is told. In `folder`, a process that counts makes `PID.here`. When `PID.ask` appears, and when it
 * exits, it writes a `ProcessCoverageReport` to a new `*.json`; then it removes the question.
 */
export interface CoveragePreloadOptions {
  folder: string;
  /** The checkout. Scripts outside it are not the app's. */
  root: string;
  stage: 'build' | 'serve';
}

export interface ScriptReport {
  /** The same for the same code. */
  hash: string;
  url: string;
  /** These two are sent only the first time. */
  text?: string;
  mapUrl?: string;
  functions: FunctionCounts[];
}

export interface ProcessCoverageReport {
  stage: CoveragePreloadOptions['stage'];
  scripts: ScriptReport[];
}
