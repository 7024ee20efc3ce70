// The one place that answers "is the page still working?". docs/waiting.md gives the rules and their reasons.
import type { Frame } from 'playwright-core';
import type { RequestEntry } from '../../core/capture.ts';
import { DefectError } from '../../core/defect.ts';
import { HOT_RELOAD_REQUEST } from '../../core/dev-tools.ts';
import { LIMITS } from '../../core/limits.ts';
import type { FrameActivity } from '../inpage/inspector/activity.ts';
import { FETCH_WORK, type ProbeReport, type TimerReport } from '../inpage/protocol.ts';
import { askInspector, PageSilent } from '../inspect/ask.ts';
import type { BrowserSession } from '../session/session.ts';

/** How far ahead to look, and at what. */
export interface WaitPolicy {
  /** Timers, animations and refreshes that are due within this time count. */
  horizonMs: number;
  /** Work that has gone on for longer than this is taken to be endless. */
  patienceMs: number;
  /** Before an input only what could still change the controls counts: no pictures, no repeating timers. */
  beforeInput?: boolean;
}

/** A page must do nothing for this long, and for this many paints, before it counts as unable to do more. */
const STALL_MS = 200;
const STALL_PAINTS = 4;
/** Longer than an input takes. */
const STILL_FOR_MS = 1000;
/** The browser compiles a script out of sight, between its arrival and its first line. */
const COMPILE_MS = { usual: 25, longest: 350 };
const OTHER_FRAME_SILENCE_MS = 1000;

/** A repeating timer may be a count-down, so it is watched for this many rounds, or this long. */
const PROBATION = { ticks: 5, ms: 3300 };

const PAGE_PARTS = /^(?:document|script|stylesheet)$/;
const STANDING_ADDRESS = /[?&]transport=polling|\/__webpack_hmr|\/_next\/webpack-hmr/;

function isStanding({ resourceType, contentType, url, method }: RequestEntry): boolean {
  if (/^(?:eventsource|media|ping)$/.test(resourceType)) return true;
  return method === 'GET' && (Boolean(contentType?.includes('event-stream')) || STANDING_ADDRESS.test(url));
}

/**
 * A timer that repeats is background, such as a clock, once it has run without changing the page's words or structure.
 * One that the person's last input started is the app's answer to it, and counts until it stops.
 */
function isBackground(timer: TimerReport, { lastInputAt }: ProbeReport, { reshapedAt }: FrameActivity): boolean {
  if (timer.ticks === 0 || (lastInputAt >= 0 && timer.startedAt >= lastInputAt)) return false;
  if (timer.ticks < PROBATION.ticks && timer.dueAt - timer.startedAt < PROBATION.ms) return false;
  const lookBackMs = timer.kind === 'frame' || timer.delay < 100 ? 100 : 0;
  return reshapedAt < timer.lastTickAt - lookBackMs || lastInputAt > timer.lastTickAt;
}

function frameWork(frame: FrameActivity, { horizonMs, patienceMs, beforeInput }: WaitPolicy): string | undefined {
  const { probe, now } = frame;
  const isDue = (at: number) => at - now <= horizonMs;
  if (frame.refreshAt !== undefined && isDue(frame.refreshAt) && now - frame.refreshAt < 1000) return 'a refresh';
  if (!beforeInput && frame.loading && now < patienceMs) return 'the page load';
  if (!beforeInput && frame.animationEnds.some(isDue)) return 'an animation';
  if (!probe) return undefined;
  const counts = (timer: TimerReport) =>
    beforeInput ? timer.kind !== 'interval' && timer.ticks === 0 : !isBackground(timer, probe, frame);
  if (probe.timers.some((timer) => isDue(timer.dueAt) && counts(timer))) return 'a timer';
  return probe.work.find(({ kind, startedAt }) => kind === 'task' && now - startedAt < patienceMs)?.label;
}

function frameCouldWake({ probe, now, ...frame }: FrameActivity, withinMs: number): boolean {
  if (!probe || frame.loading || frame.wakers.length > 0) return true;
  const moments = [frame.refreshAt ?? Infinity, ...frame.animationEnds, ...probe.timers.map(({ dueAt }) => dueAt)];
  // A read that waits has a source, which shows up as a request, a channel or a timer if it is alive.
  return moments.some((at) => at - now <= withinMs) || probe.work.some(({ kind }) => kind !== 'read');
}

function withoutTools({ probe, ...frame }: FrameActivity): FrameActivity {
  const timers = probe?.timers.filter(({ ofTools }) => !ofTools) ?? [];
  return { ...frame, animationEnds: frame.appAnimationEnds, probe: probe && { ...probe, timers } };
}

interface ActivitySnapshot {
  /** The current tab's main frame. */
  top: FrameActivity;
  frames: FrameActivity[];
  /** False if some frame could not be asked, or did not answer. */
  complete: boolean;
  /** Differs from one snapshot to the next if anything at all happened between them. */
  signature: string;
  at: number;
}

/** Takes snapshots of all that a session's pages are doing, and judges from them whether more is to come. */
export class PageActivity {
  #latest?: ActivitySnapshot;
  /** The first of the latest snapshots between which nothing happened. */
  #stillSince?: ActivitySnapshot;
  /** The first of the latest snapshots in which `atRest` found no work. */
  #restingSince?: ActivitySnapshot;

  constructor(private readonly session: BrowserSession) {}

  get top(): FrameActivity | undefined {
    return this.#latest?.top;
  }

  /** Whether the latest snapshot is of a page on which nothing has happened since the one before. */
  get unchanged(): boolean {
    return this.#stillSince !== this.#latest;
  }

  /** Forgets the snapshots so far, because an input has made them stale. */
  reset(): void {
    this.#stillSince = undefined;
    this.#restingSince = undefined;
  }

  async look(timeoutMs: number): Promise<void> {
    const { context, page, recorder } = this.session;
    const others = context.pages().flatMap((one) => one.frames());
    const [top, ...rest] = await Promise.all([
      askInspector(page.mainFrame(), 'activity', { timeoutMs }),
      // A lazy frame that has not begun to load has no address, and nothing to ask.
      ...others.filter((frame) => frame !== page.mainFrame() && frame.url()).map(lookAtOther),
    ]);
    if (top.elementCount > LIMITS.pageElements.value) {
      const message = `The page has ${top.elementCount} elements, over the limit of ${LIMITS.pageElements.value}.`;
      throw new DefectError('limit_exceeded', message, 'Check a page that shows fewer rows at once.');
    }
    const answered = [top, ...rest.filter((frame) => frame !== undefined)];
    // After an error, a development server's tools may be about to show their error screen.
    const frames = recorder.log.errors.length > 0 ? answered : answered.map(withoutTools);
    // An animation is over a frame before the page is told so.
    const pulses = frames.map((one) => [one.timeOrigin, one.mutations, one.probe?.pulse, one.animationEnds.length]);
    const signature = [recorder.pulse, pulses].join();
    this.#latest = { top, frames, complete: frames.length === others.length, signature, at: Date.now() };
    if (this.#stillSince?.signature !== signature) this.#stillSince = this.#latest;
  }

  /** The open requests that are expected to end. */
  awaitedRequests(): RequestEntry[] {
    const isReading = this.#latest?.frames.some(({ probe }) => probe?.work.some(({ kind }) => kind === 'read'));
    return [...this.session.recorder.open.values()].filter(
      // A body that the page never reads may never be reported as finished.
      (request) => !isStanding(request) && (request.status === 0 || request.resourceType !== 'fetch' || isReading),
    );
  }

  /** Whether the page's own markup, code or styles are still on their way. */
  isAssembling(): boolean {
    return this.awaitedRequests().some(({ resourceType }) => PAGE_PARTS.test(resourceType));
  }

  /** The network can be done with an answer a moment before the page's code gets it. */
  #isHandingOver({ patienceMs }: WaitPolicy): boolean {
    const young = (this.#latest?.frames ?? []).flatMap(
      ({ probe, now }) => probe?.work.filter(({ startedAt }) => now - startedAt < patienceMs) ?? [],
    );
    const awaiting = (half: string) => young.filter(({ label }) => label === half).length;
    const open = [...this.session.recorder.open.values()].filter(({ resourceType }) => resourceType === 'fetch');
    const unanswered = open.filter(({ status }) => status === 0).length;
    return awaiting(FETCH_WORK.head) > unanswered || awaiting(FETCH_WORK.body) > open.length - unanswered;
  }

  /** Some work that the page has begun and will finish, by the latest snapshot; undefined if there is none. */
  work(policy: WaitPolicy): string | undefined {
    const { recorder } = this.session;
    const now = Date.now();
    const matters = ({ resourceType, at, method }: RequestEntry) =>
      !(policy.beforeInput && /^(?:image|font|other)$/.test(resourceType)) &&
      (now - at < policy.patienceMs || (method !== 'GET' && recorder.log.requests.some((own) => own.at === at)));
    if (this.awaitedRequests().some(matters)) return 'a request';
    if (this.#isHandingOver(policy)) return 'an answer';
    if (now - recorder.lastScriptAt < COMPILE_MS.usual) return 'a script';
    if (recorder.refreshAt > now - 500 && recorder.refreshAt - now <= policy.horizonMs) return 'a refresh';
    if (recorder.log.downloads.some(({ file, error }) => !file && !error)) return 'a download';
    return this.#latest?.frames.map((frame) => frameWork(frame, policy)).find(Boolean);
  }

  /** Whether there has been no work, and no change, across a paint. Call it after each `look`. */
  atRest(policy: WaitPolicy): boolean {
    const latest = this.#latest;
    const since = this.#restingSince;
    if (!latest || this.work(policy)) {
      this.#restingSince = undefined;
      return false;
    }
    // Background timers keep the signature moving, so with them only the page's shape can be asked to hold still.
    const hasBackground = latest.frames.some(({ probe }) =>
      probe?.timers.some(({ ticks, delay }) => ticks && delay < 100),
    );
    const shapes = ({ frames }: ActivitySnapshot) =>
      frames.map(({ timeOrigin, reshapedAt }) => timeOrigin + reshapedAt).join();
    if (!since || (hasBackground ? shapes(since) !== shapes(latest) : since.signature !== latest.signature)) {
      this.#restingSince = latest;
      return false;
    }
    return latest.top.paints > since.top.paints || latest.at - since.at > STALL_MS;
  }

  /** Whether the latest snapshot found nothing at all under way, not even a timer in the background. */
  isStill(): boolean {
    const isIdle = this.#latest?.frames.every((frame) => !frameCouldWake(frame, STILL_FOR_MS));
    return Boolean(this.#latest?.complete && isIdle) && this.session.recorder.open.size === 0;
  }

  /** Whether the page cannot change within the time given, whatever it is waiting for. In doubt, it can. */
  isStalled(withinMs: number): boolean {
    const { context, recorder } = this.session;
    const [latest, since] = [this.#latest, this.#stillSince];
    if (!latest?.complete || !since) return false;
    if (latest.at - since.at < STALL_MS || latest.top.paints - since.top.paints < STALL_PAINTS) return false;
    if (latest.at - recorder.lastScriptAt < COMPILE_MS.longest) return false;
    if ([...recorder.open.values()].some(({ url }) => !HOT_RELOAD_REQUEST.test(url))) return false;
    if (context.serviceWorkers().length > 0 || context.pages().some((page) => page.workers().length > 0)) return false;
    if (this.work({ horizonMs: withinMs, patienceMs: Infinity })) return false;
    return !latest.frames.some((frame) => frameCouldWake(frame, withinMs));
  }
}

async function lookAtOther(frame: Frame): Promise<FrameActivity | undefined> {
  try {
    return await askInspector(frame, 'activity', { timeoutMs: OTHER_FRAME_SILENCE_MS });
  } catch (error) {
    if (error instanceof PageSilent || frame.isDetached() || frame.page().isClosed()) return undefined;
    throw error;
  }
}
