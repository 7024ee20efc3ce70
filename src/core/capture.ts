import type { Defect } from './defect.ts';
import type { Finding, PageState } from './finding.ts';
import type { FailureType, FlawKind } from './finding-codes.ts';
import { requestMayWrite } from './writes.ts';

export type Side = 'base' | 'head';

export interface ConsoleEntry {
  type: string;
  text: string;
  /** Epoch milliseconds. */
  at: number;
  sourceUrl?: string;
  line?: number;
  column?: number;
  /** Set for an exception or rejection that nothing handled. */
  uncaught?: boolean;
  /** The first line of an exception that was caught and logged. */
  exception?: string;
  stack?: string;
  /** Set on the browser's line about a script that it would not run: the script's address, or `inline`. */
  refusedScript?: string;
}

export interface RequestEntry {
  url: string;
  method: string;
  resourceType: string;
  /** 0 until an answer arrives. */
  status: number;
  /** Epoch milliseconds. */
  at: number;
  durationMs: number;
  /** `cancelled` is the page's own doing (an abort, a navigation); `dropped` is the network's. */
  outcome: 'pending' | 'finished' | 'dropped' | 'cancelled';
  error?: string;
  /** Why the browser would not run this script, whatever the server answered. */
  refusal?: string;
  mocked?: boolean;
  contentType?: string;
  /** The answer asks for a password by HTTP Basic. */
  asksBasicAuth?: boolean;
}

/** Whether a page's script sent it, and is given its answer. */
export const isFetched = ({ resourceType }: { resourceType: string }): boolean => /^(?:fetch|xhr)$/.test(resourceType);

/** What recognises an element again after its selector has changed. */
export interface ElementFingerprint {
  tag: string;
  role: string;
  name: string;
  /** The ancestors that say where it is, outermost first. */
  path: string;
  /** How many elements that look the same come before it, and how many there are with it. */
  twin: number;
  twins: number;
  box: { x: number; y: number; width: number; height: number };
}

/** What the page showed once a step was done. */
export interface PageReading {
  url: string;
  title: string;
  /** The visible text, a line for each block. */
  text: string[];
}

export interface StepRecord {
  action: string;
  target: string;
  status: 'passed' | 'failed' | 'skipped';
  at: number;
  durationMs: number;
  /** Why it failed or was skipped. */
  reason?: string;
  element?: ElementFingerprint;
  reading?: PageReading;
  screenshot?: string;
}

/** A step or an assertion whose lost target was replaced. */
export interface Healing {
  list: 'steps' | 'assertions';
  index: number;
  by: 'rule' | 'model';
  reason: string;
  from: string;
  to: string;
}

export interface AssertionRecord {
  type: string;
  passed: boolean;
  durationMs: number;
  details: Record<string, unknown>;
  error?: string;
  failureType?: FailureType;
}

/** Paths from the run's folder. */
export interface CaptureArtifacts {
  screenshot?: string;
  dom?: string;
  trace?: string;
  downloads?: string[];
  video?: string;
  serverLog?: string;
}

export interface StatePicture {
  state: string;
  file: string;
  /** What a script showed in it, on hover or in a carousel. A side that lacks the state lacks that too. */
  reveals?: string[];
}

/** A picture of the whole page at rest, for comparing. */
export interface Screen {
  /** How many steps were done by then. */
  step: number;
  file: string;
  /** Pictures of the same page in the states that the change touches, named as in "in the dark scheme". */
  states?: StatePicture[];
}

export const picturesOf = ({ file, states = [] }: Screen): string[] => [file, ...states.map((one) => one.file)];

export interface VisualFlaw {
  kind: FlawKind;
  /** The element, which is the same for the same flaw on both sides. */
  element: string;
  summary: string;
  /** Absent for the page at rest. */
  state?: string;
}

/** Something that went wrong in the browser, whether or not an assertion asks about it. */
export interface BrowserProblem {
  kind: 'uncaught' | 'console' | 'request' | 'page';
  /** The same for the same problem on another build and another port. */
  key: string;
  summary: string;
  status?: number;
  /** The state that brought it about, if the flow itself did not. */
  state?: string;
}

/** All that one attempt at a flow did on one target. */
export interface Capture {
  side: Side;
  /** Which repetition of the run this belongs to, and which attempt within it; both count from 1. */
  round: number;
  attempt: number;
  /** The viewport, in CSS pixels. */
  size: { width: number; height: number };
  outcome: 'passed' | 'failed' | 'unverified';
  startedAt: number;
  durationMs: number;
  steps: StepRecord[];
  assertions: AssertionRecord[];
  console: ConsoleEntry[];
  requests: RequestEntry[];
  /** How many entries the log limits left out. */
  omitted: { console: number; requests: number };
  pageState?: PageState;
  /** Played again only to learn what differs from one time to the next. */
  recheck?: boolean;
  /** It was not played: the head gave its requests the base's answers, and this is a copy of the base's capture. */
  unaffected?: boolean;
  screens?: Screen[];
  /** The states of its last screen in which problems were looked out for. */
  statesWatched?: string[];
  /** What was left out of its last screen's states, because a limit was met. */
  statesLeftOut?: string[];
  flaws?: VisualFlaw[];
  healed?: Healing[];
  problems?: BrowserProblem[];
  /** The element that each assertion found, where it has a target. */
  assertedElements?: (ElementFingerprint | null)[];
  /** The errors that ended a request's script on the server, whatever status it had sent by then. */
  fatalErrors?: string[];
  /** The paths that its pages link to within the app. */
  links?: string[];
  /** The requests that could have written and were never sent, as method and address. */
  held?: string[];
  findings: Finding[];
  defects: Defect[];
  artifacts: CaptureArtifacts;
}

export const couldWrite = ({ method, url }: RequestEntry): boolean => requestMayWrite(method, url);

export function requestFailed({ outcome, status, refusal }: RequestEntry): boolean {
  return outcome === 'dropped' || status >= 400 || refusal !== undefined;
}
