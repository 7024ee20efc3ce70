import type { Runbook } from '../../core/runbook.ts';

/** `unlocked` is the first choice again, with an install that may depart from the lockfile. */
export type CandidateKind = 'production' | 'development' | 'unlocked' | 'interpreter' | 'virtualenv';

/** One way in which a project might be started. */
export interface Candidate {
  kind: CandidateKind;
  runbook: Runbook;
  /** Why it was chosen, as a phrase: `Vite app: production build, with npm`. */
  reason: string;
}

/** Something in a project that can be served. */
export interface App {
  /** Its package's name, or else its folder's. */
  name: string;
  folder: string;
  /** Where there are several, a front end is taken before a server, and a server before bare files. */
  role: 'frontend' | 'server' | 'files';
  candidates(): Promise<Candidate[]>;
}
