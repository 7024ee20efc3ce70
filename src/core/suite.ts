/** Which of a project's own Playwright tests to run, with paths from the project's folder. */
export interface SuiteOrder {
  config: string;
  files: string[];
  /** Files that stand in the checkout for the time of the run, in place of its own. */
  overlay?: Record<string, string>;
  /** Where the tests leave their traces. */
  outputFolder: string;
  browserPath?: string;
}

export interface TestOutcome {
  file: string;
  /** With those of its groups. */
  title: string;
  hasPassed: boolean;
  /** It belongs to a project that others depend on, as one that signs in does. */
  isSetup: boolean;
  error?: string;
  trace?: string;
}

/** The outcomes, or why there are none. */
export type SuiteResult = { tests: TestOutcome[]; wasCutShort: boolean } | { obstacle: string };
