/** The inspector lives in an isolated world and the probe in the page's own; these DOM events join the two. */
export const PROBE_QUESTION = 'looksee:question';
export const PROBE_ANSWER = 'looksee:answer';
export const PROBE_ORDER = 'looksee:order';

/** Which series of timers to keep from running from now on, and one of them to run once. */
export interface TimerOrder {
  held: number[];
  run?: number;
}

/** Times are the page's `performance.now()`. */
export interface TimerReport {
  kind: 'timeout' | 'interval' | 'frame';
  dueAt: number;
  delay: number;
  /** The same for each round of a timer that repeats. */
  seriesId: number;
  /** It is an interval, or was set again as soon as it had run. */
  repeats: boolean;
  /** How often it has run, counting a timeout that sets itself again as one timer. */
  ticks: number;
  lastTickAt: number;
  startedAt: number;
  /** Set by a development server's own tools, and not by the app. */
  ofTools: boolean;
}

/** The labels of the two halves of a `fetch`, which are matched with the requests seen from outside. */
export const FETCH_WORK = { head: 'a request', body: 'a response' };

export interface WorkReport {
  label: string;
  startedAt: number;
  /** `task` ends by itself, `read` ends when its source does, and `listener` may stay silent for ever. */
  kind: 'task' | 'read' | 'listener';
}

export interface ProbeReport {
  timers: TimerReport[];
  work: WorkReport[];
  /** Grows with everything that the page does. */
  pulse: number;
  lastInputAt: number;
  /** When a timeout or an animation last ran out, and when a message last arrived. */
  lastExpiryAt: number;
  /** When the code that the latest such timer ran was done. */
  expiryDoneAt: number;
  lastMessageAt: number;
  /** The latest unhandled rejection whose reason was a plain object, as JSON. The browser reports only "Object". */
  rejectedWith: string;
  /** Whether a script listens for the rounds of repeating animations. */
  countsRounds: boolean;
}

/** Starts the line in the console by which a page tells of a request that was held back. */
export const HELD_NOTICE = 'Looksee held back: ';
/** The line by which a page tells that a control which may write is being used. */
export const ACTED_NOTICE = 'Looksee holds back what this control sends.';

/** Ends a brief restraint. */
export const RELEASE_EVENT = 'looksee:release';

/** The attribute on the elements of a forced state: `self` on those that are in it, and `above` on their ancestors. */
export const FORCED_MARK = 'data-looksee-forced';
