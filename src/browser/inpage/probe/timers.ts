import type { TimerOrder, TimerReport } from '../protocol.ts';
import { begin, moments } from './ledger.ts';
import { after, apply, type Loose, matches, now, page, sourceOf, table, wrap } from './natives.ts';

type TimerSeries = Pick<TimerReport, 'seriesId' | 'ticks' | 'lastTickAt' | 'startedAt'>;

interface Timer extends Pick<TimerReport, 'kind' | 'dueAt' | 'delay' | 'repeats' | 'ofTools'> {
  series: TimerSeries;
  /** Looks like a hot-reload client's keep-alive. */
  pings: boolean;
  /** Runs its code out of turn. */
  run?(): void;
  /** It came due while it was held, and the browser will not call it again. */
  isOverdue?: boolean;
}

const { max } = Math;
const { slice } = Array.prototype;
const FRAME_MS = 16;
const LONGEST_PAUSE_IN_SERIES_MS = 2000;
/** A shorter timeout defers work; it does not time a message on screen. */
const NOTICEABLE_MS = 100;
/** A framework sets a timeout again only once it has drawn what the last one did. */
const SET_AGAIN_MS = 150;
const MOST_SERIES = 5000;
/** A stack whose first served script is Next's development tools. */
const CALLED_BY_TOOLS = /^(?:(?!:\/\/).)*:\/\/\S*\/_next\/\S*next-devtools/s;
const SHORTEST_SLIDE_MS = 500;
const NativeError = Error;
const NativeRegExp = RegExp;
const { queueMicrotask, setTimeout: nativeTimeout } = page;

const timers = table<Timer>();
let seriesByCode = table<TimerSeries>();
let seriesCount = 0;
/** The series whose code is running. */
let running: TimerSeries | undefined;
let held = table<boolean>();

/** The same code set again, with the same delay, soon after it ran, is one repeating timer. */
function seriesFor(key: string): TimerSeries {
  const known = seriesByCode[key];
  if (known && known.ticks > 0 && now() - known.lastTickAt < LONGEST_PAUSE_IN_SERIES_MS) {
    const continues = known.lastTickAt > moments.lastInputAt;
    if (continues) return known;
  }
  if (++seriesCount % MOST_SERIES === 0) seriesByCode = table();
  const fresh = { seriesId: seriesCount, ticks: 0, lastTickAt: -1, startedAt: now() };
  seriesByCode[key] = fresh;
  return fresh;
}

function isCalledByTools(): boolean {
  // Reading a stack runs the page's formatter, if it has one.
  if (!moments.hotReload || (NativeError as Loose).prepareStackTrace) return false;
  return matches(CALLED_BY_TOOLS, new NativeError().stack);
}

/** Whether a timeout that has not run yet looks as if it will be set again: it names itself, or steps round a list. */
function mayTurnSlides({ name }: Loose, code: string, delay: number): boolean {
  if (delay < SHORTEST_SLIDE_MS) return false;
  const again = matches(/^\w+$/, name) && matches(new NativeRegExp(`setTimeout\\(\\s*${name}\\b`), code);
  return again || matches(/\+\s*1\s*\)\s*%|(?:next|show)Slide/i, code);
}

function noteExpiryDone(): void {
  moments.expiryDoneAt = now();
}

function trackScheduler(name: string, kind: Timer['kind'], idSpace: string): void {
  wrap(page, name, (native, self, args) => {
    const callback = args[0];
    const written = typeof args[1] === 'number' || typeof args[1] === 'string' ? +args[1] | 0 : 0;
    const delay = kind === 'frame' ? FRAME_MS : max(written, 0);
    const code = typeof callback === 'function' ? sourceOf(callback) : '';
    const pings = kind === 'interval' && matches(/["']ping\\?["']/, code);
    const ofTools = delay >= NOTICEABLE_MS && isCalledByTools();
    const series = seriesFor(`${name}${delay}${code}`);
    const follows = running ? running === series : series.ticks > 0 && now() - series.lastTickAt < SET_AGAIN_MS;
    // An idle callback is handed a deadline, which only the browser can make.
    const repeats =
      code !== '' &&
      name !== 'requestIdleCallback' &&
      (kind === 'interval' || follows || mayTurnSlides(callback, code, delay));
    const timer: Timer = { kind, delay, dueAt: now() + delay, series, repeats, pings, ofTools };
    let key = '';
    const tick = () => {
      moments.pulse++;
      timer.series.ticks++;
      timer.series.lastTickAt = now();
      const isBackground = timer.series.ticks > 1 && timer.series.startedAt < moments.lastInputAt;
      const isExpiry = delay >= NOTICEABLE_MS && !isBackground && !ofTools;
      if (isExpiry) moments.lastExpiryAt = now();
      if (kind === 'interval') timer.dueAt = now() + delay;
      else delete timers[key];
      return isExpiry;
    };
    if (code) {
      const run = (owner: unknown, given: Loose[]) => {
        const isExpiry = tick();
        running = series;
        try {
          apply(callback, owner, given);
        } finally {
          running = undefined;
        }
        // Queued last, so that it follows the observers of what the callback changed.
        if (isExpiry) apply(queueMicrotask, page, [noteExpiryDone]);
      };
      let hasRunEarly = false;
      timer.run = () => {
        if (timers[key] !== timer) return;
        hasRunEarly = kind !== 'interval';
        run(page, kind === 'frame' ? [now()] : apply(slice, args, [2]));
      };
      args[0] = function (this: unknown, ...given: Loose[]) {
        if (hasRunEarly) return;
        if (held[series.seriesId]) timer.isOverdue = kind !== 'interval';
        else run(this, given);
      };
    }
    const id = apply(native, self, args);
    key = `${idSpace}${id}`;
    timers[key] = timer;
    // Code given as a string cannot be wrapped, so a twin timeout marks its end.
    if (!code && kind === 'timeout') apply(native, self, [tick, delay]);
    return id;
  });
}

function trackCancel(name: string, idSpace: string): void {
  after(page, name, (_, args) => {
    if (typeof args[0] === 'number' || typeof args[0] === 'string') delete timers[`${idSpace}${args[0]}`];
  });
}

export function trackTimers(): void {
  trackScheduler('setTimeout', 'timeout', 't');
  trackScheduler('setInterval', 'interval', 't');
  trackScheduler('requestAnimationFrame', 'frame', 'f');
  trackScheduler('requestIdleCallback', 'frame', 'i');
  trackCancel('clearTimeout', 't');
  trackCancel('clearInterval', 't');
  trackCancel('cancelAnimationFrame', 'f');
  trackCancel('cancelIdleCallback', 'i');
}

function runSoon(timer: Timer): void {
  const end = begin('a timer');
  timer.isOverdue = false;
  const run = () => {
    end();
    timer.run?.();
  };
  apply(nativeTimeout, page, [run]);
}

/** Holds repeating timers for a picture, runs a round of one, or lets them go on. */
export function obeyTimerOrder({ detail: order }: CustomEvent<TimerOrder>): void {
  held = table();
  for (let index = 0; index < order.held.length; index++) held[order.held[index] as number] = true;
  for (const key in timers) {
    const timer = timers[key] as Timer;
    const { seriesId } = timer.series;
    if (seriesId === order.run || (timer.isOverdue && !held[seriesId])) runSoon(timer);
  }
}

export function pendingTimers(): TimerReport[] {
  const list: TimerReport[] = [];
  for (const key in timers) {
    const { kind, dueAt, delay, series, repeats, pings, ofTools } = timers[key] as Timer;
    if (held[series.seriesId] || (pings && moments.hotReload)) continue;
    list[list.length] = { kind, dueAt, delay, repeats, ofTools, ...series };
  }
  return list;
}
