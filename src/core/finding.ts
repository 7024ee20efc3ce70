export type FailureType =
  | 'selector_not_found'
  | 'selector_not_visible'
  | 'text_mismatch'
  | 'url_mismatch'
  | 'console_error'
  | 'network_failure'
  | 'timeout'
  | 'assertion_failed';

export type RunFindingCode =
  | FailureType
  | 'source_edit_warning'
  | 'source_edit_blocked'
  | 'flaky'
  | 'unasserted_error'
  | 'criterion_failed'
  | 'needs_human_review';

/** What is visibly wrong with a screen, and needs no model to see. */
export type FlawKind =
  'clipped_text' | 'overlapping_text' | 'sideways_overflow' | 'broken_image' | 'blank_screen' | 'low_contrast';

/** What only a comparison with the base can find. */
export type VerifyFindingCode =
  | 'build_failed'
  | 'server_crashed'
  | 'new_error'
  | 'new_failed_request'
  | 'new_error_page'
  | 'preexisting_error'
  | 'flow_weakened'
  | 'selector_changed'
  | 'changed'
  | 'unstable'
  | 'change_not_exercised'
  | 'route_added'
  | 'route_removed'
  | 'unintended_change'
  | 'intent_missing'
  | FlawKind
  | 'no_change'
  | 'no_base'
  | 'runbook_bootstrapped';

export type FindingCode = RunFindingCode | VerifyFindingCode;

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
