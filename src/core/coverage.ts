import type { EditedRule } from './change-group.ts';

/** A line of the change's diff. */
export interface DiffLine {
  mark: '+' | '-' | ' ';
  /** Its number on the head; a removed line has that of the line after it. */
  number: number;
  text: string;
}

/** How one changed file fared. A changed line that is in none of the three lists does not count. */
export interface FileCoverage {
  /** From the project's folder. */
  file: string;
  executed: number[];
  unexercised: number[];
  unmeasured: number[];
  /** Why some lines could not be measured. */
  reason?: string;
  /** The lines whose function, handler, template or rule was not seen, and the first names among those. */
  unseen?: { lines: number[]; names: string[] };
  /** The diff, for showing. It is cut short in a large change. */
  hunks: DiffLine[][];
}

/** Which of the changed lines ran. */
export interface ChangeCoverage {
  files: FileCoverage[];
  /** What changed and is no part of the running app. */
  outside?: { file: string; reason: string }[];
}

/** A stretch of a text, by offsets. The end is outside it. */
export interface Span {
  start: number;
  end: number;
}

/** What V8 says of one function since it was last asked. Its first range is the whole function. */
export interface FunctionCounts {
  isBlockCoverage: boolean;
  ranges: { startOffset: number; endOffset: number; count: number }[];
}

/** A script or a style sheet, as the browser or a server had it. */
export interface ServedCode {
  url: string;
  text: string;
  /** The line of its page on which an inline one starts, from 0. */
  line?: number;
  /** Reads its source map, if it names one. */
  map?(): Promise<string | undefined>;
}

/** A file that the change adds or edits. */
export interface EditedFile {
  /** From the project's folder. */
  file: string;
  before: string;
  after: string;
  /** Another file of the tree has the same content. */
  hasTwin: boolean;
  /** Why its texts were not read. */
  unread?: string;
}

export type Runtime = 'browser' | 'server';

/** What the servers of a side are to count. */
export interface CountedCode {
  scripts: boolean;
  /** The changed files in Python, Ruby, PHP and Go, from the project's folder. */
  lineFiles: string[];
}

/** An attribute that a framework in the page acts on, such as `ng-click`. */
export interface WatchedAttribute {
  name: string;
  /** Any of these sets it off. */
  events: string[];
  /** If there are any, the event must be of one of these keys. */
  keys: string[];
  /** The event need not come to its element. */
  isPageWide: boolean;
}

/** Is told what ran. It is given the same `ServedCode` each time for the same code. */
export interface CoverageSink {
  /** What the change has. The rest is not worth the time that watching takes. */
  wants: CountedCode & { styles: boolean; pages: boolean; rules: EditedRule[]; attributes: WatchedAttribute[] };
  script(script: ServedCode, counts: FunctionCounts[], runtime: Runtime): Promise<void>;
  /** `usedRules` are the offsets at which the rules start that matched an element. */
  sheet(sheet: ServedCode, usedRules: number[]): Promise<void>;
  /** For one of the `lineFiles`: the lines that can run, and those that have. */
  lines(file: string, known: number[], ran: number[]): void;
  /** A page, a file of data or another answer in text that the browser fetched. */
  fetched(file: ServedCode): void;
  /** Text that a screen showed. */
  shown(text: string): void;
  /** An event set off one of the `attributes`, on an element that has this text or is named by it. */
  triggered(name: string, value: string, text: string): void;
  /** Code ran where it cannot be watched. */
  blind(reason: string): void;
  /** Some counts of a tab could not be read. */
  lost?(): void;
}
