import type { Side } from './capture.ts';
import type { CoverageSink } from './coverage.ts';
import type { MailReader } from './mail.ts';
import type { WindowScreenshot } from './photograph.ts';
import type { Runbook } from './runbook.ts';
import type { SuiteOrder, SuiteResult } from './suite.ts';

/** One state of the repository's files. */
export interface Revision {
  tree: string;
  /** Absent for a snapshot of the working tree. */
  commit?: string;
  /** What a person would call it, such as `working tree` or `merge-base with main (1a2b3c4)`. */
  label: string;
}

export interface Change {
  head: Revision;
  /** Absent where there is nothing to compare with: the trees are identical, or there is no earlier commit. */
  base?: Revision;
  /** Whether the base was found, and has the same tree as the head. */
  identical: boolean;
  /** The project's folder within the repository, with `/`; empty at its root. */
  projectPath: string;
}

/** `deliverable`: the code's fault. `env`: the machine's. `ambiguous`: it cannot be told. */
export type FailureClass = 'deliverable' | 'env' | 'ambiguous';

/** Why an app could not be served. */
export interface StartFailure {
  stage: 'install' | 'build' | 'database' | 'migrate' | 'seed' | 'serve';
  command: string;
  /** What its output alone says; whether the other side starts is not yet weighed in. */
  class: FailureClass;
  /** The few lines of output that say why, with paths from the project's folder. */
  lines: string[];
}

/** How a browser reaches the ports of one side. */
export interface BrowserRoute {
  proxy: { server: string; bypass?: string };
  /** Real ports that may show in its pages, each with the public one that is the same on both sides. */
  publicPorts: Record<string, number>;
}

/** Whose data an app works on. */
export interface DataOwnership {
  /** Every store was made for this side, so that anything may be sent to it. */
  isOwn: boolean;
  /** The stores that its settings name, and the addresses that it has connected to, which are not its own. */
  outside: string[];
  /** The addresses of this machine that its servers have called, and found nobody at. */
  unanswered: string[];
}

/** An app that Looksee started. */
export interface ServedApp extends AsyncDisposable {
  /** With a `route`, this leads to the app only through that. */
  url: string;
  route?: BrowserRoute;
  /** The path of its first page, if that is not `/`. */
  home?: string;
  /** What Looksee has held back that it may need, with the remedy. */
  lacks?: string;
  /** Where its files are, so that paths in its messages can be shortened. */
  folder: string;
  /** What its servers have printed since `since` (epoch ms), bounded. */
  log(since?: number): string;
  readMail?: MailReader;
  /** False once one of its servers has exited. */
  isRunning(): boolean;
  /** Its servers, where Looksee runs them behind ports of their own. */
  servers?: ServerControl;
  /** Tells what its servers have run since the last time, given the paths of the pages that were loaded. */
  tellCoverage?(coverageSink: CoverageSink, pages: string[]): Promise<void>;
  /** For an app with a window and no address: the window at rest, or undefined if it has closed. */
  photograph?(): Promise<WindowScreenshot | undefined>;
}

/** A request that may have come before its server was ready. */
export interface EarlyRequest {
  url: string;
  status: number;
}

export interface ServerControl {
  /** Set if the other side needs the same real port, so that only one can run at a time. */
  sharedPort?: number;
  /** Each port at which pages may reach the app, with the real one behind it. */
  ports(): Promise<[publicPort: number, real: number][]>;
  data(): Promise<DataOwnership>;
  dice?: {
    /** Has the servers throw what any side does under this name; without one, real dice. */
    seedPass(name: string | undefined): Promise<void>;
    /** Whether they have thrown under it since their data was fresh. */
    wereThrown(name: string): Promise<boolean>;
  };
  /** Keeps its processes from everything that is not the side's own, until the result is disposed of. */
  seal(): Promise<AsyncDisposable>;
  /** Waits a while for these to be answered better, and says whether any is. */
  awaitAnswers(requests: EarlyRequest[]): Promise<boolean>;
  runSuite(order: SuiteOrder): Promise<SuiteResult>;
  pause(): Promise<void>;
  /** Starts the servers again after `pause`, and resolves to why that failed. */
  resume(): Promise<StartFailure | undefined>;
  /** Pauses, and puts the data back as it was after seeding. False if only a new checkout can do that. */
  restore(): Promise<boolean>;
}

/**
 * The outcome of starting one side. `buildLog` is the bounded output of every command up to then. A build that `wasWarm`
 * had the cache of an earlier one.
 */
export type Deployment = { buildLog: string } & ({ app: ServedApp } | { failure: StartFailure; wasWarm?: boolean });

/** What a stored run keeps of one side. */
export interface TargetRecord {
  side: Side;
  /** Absent for an app that the user had running. */
  revision?: Revision;
  projectPath?: string;
  runbook?: Runbook;
  url?: string;
  failure?: StartFailure;
  /** The path of its build log, from the run's folder. */
  buildLog?: string;
  /** Set when its captures come from an earlier run with the same inputs. */
  cached?: boolean;
}

/** Where the words that differ between two sides may come from. */
export interface Provenance {
  /** The lines that the change removes and adds. */
  removed: string;
  added: string;
  /** The base's commit and the head's, each with what an app may show of it, in the same order. */
  commits?: { hash: string; facts: string[] }[];
}
