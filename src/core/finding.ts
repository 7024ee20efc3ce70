import type { FindingCode } from './finding-codes.ts';

/** What lies behind a finding's symptom. */
export interface Cause {
  code: string;
  summary: string;
  evidence?: Record<string, unknown>;
  suggestion?: string;
}

export interface SuggestedSelector {
  selector: string;
  score: number;
  reason: string;
}

export interface OpenDialog {
  kind: 'dialog' | 'overlay';
  selector: string;
  name: string;
  viewportCoverage: number;
}

export interface PageState {
  url: string;
  title: string;
  openDialogs: OpenDialog[];
  consoleErrors: number;
  failedRequests: number;
}

/** One thing wrong with the app, or worth knowing about it. */
export interface Finding {
  code: FindingCode;
  blocking: boolean;
  summary: string;
  hint: string;
  flow?: string;
  viewport?: string;
  /** The failed step, counted from 1. */
  step?: number;
  assertion?: string;
  selector?: string;
  sourceUrl?: string;
  domSnippet?: string;
  suggestions?: SuggestedSelector[];
  causes?: Cause[];
  pageState?: PageState;
  files?: string[];
  /** The base has the same fault. */
  preexisting?: boolean;
  /** For an app that does not build. */
  class?: 'deliverable';
  /** Set on what `--accept` can accept: it stands for exactly this change. */
  digest?: string;
  accepted?: boolean;
}

/** It blocks, it is new, and nobody can accept it. */
export const isFinal = ({ blocking, preexisting, digest }: Finding): boolean =>
  blocking && !preexisting && digest === undefined;
