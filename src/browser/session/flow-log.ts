import type { Download, Response } from 'playwright-core';
import { type Capture, type ConsoleEntry, type RequestEntry, requestFailed } from '../../core/capture.ts';
import { LIMITS } from '../../core/limits.ts';
import type { SessionSettings } from '../../core/plan.ts';
import type { SyntaxErrorPlace } from './syntax-errors.ts';

type LogLimits = Pick<SessionSettings, 'maxConsoleEntries' | 'maxRequestEntries'>;

export interface DownloadEntry {
  download: Download;
  /** Set once the download has ended. */
  file?: string;
  error?: string;
}

export interface DialogEntry {
  type: string;
  message: string;
  accepted: boolean;
  at: number;
}

/** The earliest of the important entries, then the latest of the rest, in their order. */
function trim<Entry extends { at: number }>(important: Entry[], rest: Entry[], most: number): Entry[] {
  const kept = important.slice(0, most);
  return [...kept, ...rest.slice(Math.max(0, rest.length - most + kept.length))].sort(
    (one, other) => one.at - other.at,
  );
}

/** What happened in the browser during one flow. */
export class FlowLog {
  errors: ConsoleEntry[] = [];
  requests: RequestEntry[] = [];
  readonly downloads: DownloadEntry[] = [];
  readonly dialogs: DialogEntry[] = [];
  readonly held = new Set<string>();
  /** The first refusals, whose bodies often say why. */
  readonly refusals = new Map<RequestEntry, Response>();
  /** The request that each redirect led to. */
  readonly redirects = new Map<RequestEntry, RequestEntry>();
  /** The first syntax errors, each with the search for its place. */
  readonly syntaxErrors = new Map<ConsoleEntry, Promise<SyntaxErrorPlace | undefined>>();
  /** Set when an error or a request had to be left out, so that the log cannot vouch for the flow. */
  overflowed = false;
  #chatter: ConsoleEntry[] = [];
  #consoleCount = 0;

  constructor(private readonly limits: LogLimits) {}

  addConsole(entry: ConsoleEntry): void {
    this.#consoleCount++;
    if (entry.type === 'error') this.#keep(this.errors, entry);
    else if (this.#chatter.push(entry) > 2 * this.limits.maxConsoleEntries) {
      this.#chatter = this.#chatter.slice(-this.limits.maxConsoleEntries);
    }
  }

  addRequest(entry: RequestEntry): void {
    this.#keep(this.requests, entry);
  }

  #keep<Entry>(list: Entry[], entry: Entry): void {
    if (list.length < LIMITS.flowEvents.value) list.push(entry);
    else this.overflowed = true;
  }

  /** Forgets what the page of an earlier flow did before this flow's first page replaced it. */
  restartAt(navigation: RequestEntry[]): void {
    this.errors = [];
    this.#chatter = [];
    this.#consoleCount = 0;
    this.requests = navigation;
  }

  stored(): Pick<Capture, 'console' | 'requests' | 'omitted' | 'held'> {
    const console = trim(this.errors, this.#chatter, this.limits.maxConsoleEntries);
    const sound = this.requests.filter((one) => !requestFailed(one));
    const requests = trim(this.requests.filter(requestFailed), sound, this.limits.maxRequestEntries);
    const omitted = { console: this.#consoleCount - console.length, requests: this.requests.length - requests.length };
    return { console, requests, omitted, held: this.held.size > 0 ? [...this.held].slice(0, 50) : undefined };
  }
}
