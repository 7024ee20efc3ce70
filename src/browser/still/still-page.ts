// Holds a page's moving parts at their start for a picture. docs/noise.md says which parts, and how.
import { swallow } from '../../host/debug-log.ts';
import { harmlessly } from '../capture/states/harmlessly.ts';
import type { FlowContext } from '../flow/flow-context.ts';
import type { TimerReport } from '../inpage/protocol.ts';
import type { BrowserSession } from '../session/session.ts';
import { pacer, pause } from '../waiting/wait.ts';
import { countSlides } from './count-slides.ts';

/** A quicker timer moves something smoothly, and a slower one is no carousel. */
const SLIDE_MS = { least: 101, most: 15_000 };
const MOST_CAROUSELS = 4;
const SEEK_MS = 1500;
const ROUND_MS = 5000;

interface SessionMotion {
  isHeld: boolean;
  /** How many slides each timer that has been tried goes through; 1 if it is no carousel's. */
  slides: Map<string, number>;
  /** The carousels whose slides have been pictured. */
  pictured: Set<string>;
}

/** A repeating timer, with the count of its rounds kept up to date. */
type HeldTimer = TimerReport & { key: string };

const sessions = new WeakMap<BrowserSession, SessionMotion>();

function repeatingTimers({ activity: { top } }: FlowContext): HeldTimer[] {
  const timers = (top?.probe?.timers ?? []).filter(
    ({ repeats, ofTools, delay }) => repeats && !ofTools && delay <= SLIDE_MS.most,
  );
  const bySeries = new Map(timers.map((one) => [one.seriesId, { ...one, key: `${top?.timeOrigin} ${one.seriesId}` }]));
  return [...bySeries.values()].sort((one, other) => one.seriesId - other.seriesId);
}

export class StillPage implements AsyncDisposable {
  /** The round that each carousel was in. */
  readonly #found = new Map<HeldTimer, number>();

  private constructor(
    private readonly ctx: FlowContext,
    private readonly motion: SessionMotion,
    private readonly timers: HeldTimer[],
    private readonly screen?: { isLast: boolean },
  ) {}

  /**
   * Undefined if nothing moves, or the page is held already. Only for a flow's own `screen` are timers tried for
   * slides, and before the first such screen nothing is held.
   */
  static async hold(ctx: FlowContext, screen?: { isLast: boolean }): Promise<StillPage | undefined> {
    const motion =
      sessions.get(ctx.session) ?? (screen && { isHeld: false, slides: new Map(), pictured: new Set<string>() });
    if (!motion || motion.isHeld) return undefined;
    sessions.set(ctx.session, motion);
    const timers = repeatingTimers(ctx);
    const animated = ctx.log.requests.flatMap(({ contentType = '', url }) =>
      /^image\/(?:gif|apng)/.test(contentType) ? url : [],
    );
    const playsMedia = ctx.activity.top?.playsMedia || animated.length > 0;
    if (timers.length === 0 && !playsMedia) return undefined;
    const still = new StillPage(ctx, motion, timers, screen);
    motion.isHeld = true;
    try {
      if (timers.length > 0) await still.#stillTimers();
      if (playsMedia) await still.#stillMedia(animated);
      return still;
    } catch (error) {
      await still[Symbol.asyncDispose]();
      throw error;
    }
  }

  get #slow(): HeldTimer[] {
    return this.timers.filter(({ delay }) => delay >= SLIDE_MS.least).slice(0, MOST_CAROUSELS);
  }

  #order(run?: number) {
    return this.ctx.ask('orderTimers', { options: { held: this.timers.map(({ seriesId }) => seriesId), run } });
  }

  /** Runs a timer once, and waits for what the page does about that. */
  async #round(timer: HeldTimer): Promise<void> {
    await this.#order(timer.seriesId);
    timer.ticks++;
    await this.#settle();
  }

  async #settle(): Promise<void> {
    const { ctx } = this;
    const { deadline } = ctx;
    ctx.deadline = Math.max(deadline, Date.now() + ROUND_MS);
    ctx.activity.reset();
    await ctx.look();
    await ctx.ask('finishTransitions');
    await pause(ctx, 'slide');
    ctx.deadline = deadline;
  }

  async #turnTo(timer: HeldTimer, round: number): Promise<void> {
    const count = this.motion.slides.get(timer.key) ?? 1;
    while ((timer.ticks - round) % count !== 0) await this.#round(timer);
  }

  async #rewind(timer: HeldTimer): Promise<void> {
    const { ctx, motion, screen } = this;
    this.#found.set(timer, timer.ticks);
    if (screen && !motion.slides.has(timer.key)) {
      const inputAt = ctx.activity.top?.probe?.lastInputAt ?? -1;
      const isUnasked = inputAt < 0 || timer.startedAt < inputAt;
      const count = async () => {
        motion.slides.set(timer.key, await countSlides(ctx, () => this.#round(timer), screen.isLast && isUnasked));
      };
      await (timer.ticks > 0 ? count() : this.#unasked(count));
    }
    await this.#turnTo(timer, 0);
  }

  /** A timer that has never run may save a draft or leave the page, which the flow would not have lived to see. */
  async #unasked(work: () => Promise<void>): Promise<void> {
    const { log } = this.ctx;
    await harmlessly(this.ctx, async (ctx) => {
      await work();
      for (const error of ctx.log.errors) if (error.uncaught) log.addConsole(error);
    });
  }

  async #stillTimers(): Promise<void> {
    const { ctx, timers } = this;
    // A round may have run since the last look.
    const running = await this.#order();
    for (const timer of timers)
      timer.ticks = running.find((one) => one.seriesId === timer.seriesId)?.ticks ?? timer.ticks;
    const quick = timers.filter(({ delay }) => delay < SLIDE_MS.least);
    if (quick.length > 0) {
      await ctx.ask('notePlaces');
      // A slow ticker may need more than one round to move by a pixel.
      for (const { seriesId } of [...quick, ...quick]) await this.#order(seriesId);
    }
    if (timers.some(({ ticks }) => ticks > 0)) await this.#settle();
    if (quick.length > 0) await ctx.ask('pinMoved');
    // A timer that has not run yet is at its start, and may be for something that the flow must not meet early.
    for (const timer of this.#slow) if (timer.ticks > 0) await this.#rewind(timer);
  }

  async #stillMedia(animated: string[]): Promise<void> {
    const { ctx } = this;
    const [pace, until] = [pacer(ctx.shared.signal), Date.now() + SEEK_MS];
    let isStill = await ctx.ask('stillMedia', { options: animated });
    for (; !isStill && Date.now() < until; isStill = await ctx.ask('isMediaStill')) await pace();
  }

  /** Turns each carousel to each of its other slides, the first time that it is met. */
  async *slides(): AsyncGenerator<{ state: string; count: number }> {
    const { motion, screen } = this;
    for (const timer of this.#slow) if (screen?.isLast && timer.ticks === 0) await this.#rewind(timer);
    const carousels = this.#slow.filter(({ key }) => (motion.slides.get(key) ?? 1) > 1);
    for (const [index, timer] of carousels.entries()) {
      if (motion.pictured.has(timer.key) && !screen?.isLast) continue;
      motion.pictured.add(timer.key);
      const count = motion.slides.get(timer.key) ?? 1;
      for (let slide = 2; slide <= count; slide++) {
        await this.#turnTo(timer, slide - 1);
        yield { state: `at slide ${slide}${index > 0 ? ` of carousel ${index + 1}` : ''}`, count };
      }
      await this.#turnTo(timer, 0);
    }
  }

  /** Leaves each carousel at the slide at which it was found. */
  async [Symbol.asyncDispose](): Promise<void> {
    const { ctx } = this;
    for (const [timer, round] of this.#found) await this.#turnTo(timer, round).catch(swallow);
    this.motion.isHeld = false;
    await ctx.ask('letMove').catch(swallow);
    // The next picture goes by the latest look, in which the timers must be back.
    await ctx.look().catch(swallow);
  }
}
