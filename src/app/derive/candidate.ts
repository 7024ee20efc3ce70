import type { Runbook } from '../../core/runbook.ts';
import type { Stack } from './stack.ts';

/** What a run-book gives up, after a failure that this may have caused. */
export type RunbookFallback = 'unlocked' | 'unseeded' | 'unmigrated' | 'workerless';

/** One run-book with which a project might be started. */
export interface RunbookCandidate {
  /** Tells it from the project's other candidates, and finds its counterpart in another revision. */
  kind: string;
  concessions: RunbookFallback[];
  runbook: Runbook;
  /** Why it was chosen, as a phrase: `Vite app: production build, with npm`. */
  reason: string;
  /** What was seen and not used, and what the machine lacks, as sentences. */
  remarks: string[];
}

/** Something in a project that can be served. */
export interface DerivedApp {
  /** Its package's name, or else its folder's. */
  name: string;
  folder: string;
  /** Its path from the project's folder, which is `.` itself. */
  place: string;
  role: Stack['role'];
  /** Whether its pages call a server of the project at a port of this machine. */
  callsApi(): Promise<boolean>;
  candidates(): Promise<RunbookCandidate[]>;
}
