import type { TimerReport } from '../protocol.ts';
import { moments } from './ledger.ts';
import { after, apply, type Loose, matches, now, page, sourceOf, table, wrap } from './natives.ts';

type TimerSeries = Pick<TimerReport, 'ticks' | 'lastTickAt' | 'startedAt'>;

interface Timer extends Pick<TimerReport, 'kind' | 'dueAt' | 'delay' | 'ofTools'> {
  series: TimerSeries;
  /** Looks like a hot-reload client's keep-alive. */
  pings: boolean;
}

const { max } = Math;
const FRAME_MS = 16;
const LONGEST_PAUSE_IN_SERIES_MS = 2000;
/** A shorter timeout defers work; it does not time a message on screen. */
const NOTICEABLE_MS = 100;
const MOST_SERIES = 5000;
/** A stack whose first served script is Next's development tools. */
const CALLED_BY_TOOLS = /^(?:(?!:\/\/).)*:\/\/\S*\/_next\/\S*next-devtools/s;
const NativeError = Error;
const { queueMicrotask } = page;

const timers = table<Timer>();
let seriesByCode = table<TimerSeries>();
let seriesCount = 0;

/** The same code set again, with the same delay, soon after it ran, is one repeating timer. */
function seriesFor(key: string): TimerSeries {
  const known = seriesByCode[key];
  if (known && known.ticks > 0 && now() - known.lastTickAt < LONGEST_PAUSE_IN_SERIES_MS) {
    const continues = known.lastTickAt > moments.lastInputAt;
    if (continues) return known;
  }
  if (++seriesCount % MOST_SERIES === 0) seriesByCode = table();
  const fresh = { ticks: 0, lastTickAt: -1, startedAt: now() };
  seriesByCode[key] = fresh;
  return fresh;
}

function isCalledByTools(): boolean {
  // Reading a stack runs the page's formatter, if it has one.
  if (!moments.hotReload || (NativeError as Loose).prepareStackTrace) return false;
  return matches(CALLED_BY_TOOLS, new NativeError().stack);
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
    const timer = { kind, delay, dueAt: now() + delay, series: seriesFor(`${name}${delay}${code}`), pings, ofTools };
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
      args[0] = function (this: unknown, ...given: Loose[]) {
        const isExpiry = tick();
        const result = apply(callback, this, given);
        // Queued last, so that it follows the observers of what the callback changed.
        if (isExpiry) apply(queueMicrotask, page, [noteExpiryDone]);
        return result;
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

export function pendingTimers(): TimerReport[] {
  const list: TimerReport[] = [];
  for (const key in timers) {
    const { kind, dueAt, delay, series, pings, ofTools } = timers[key] as Timer;
    if (!(pings && moments.hotReload)) list[list.length] = { kind, dueAt, delay, ofTools, ...series };
  }
  return list;
}
