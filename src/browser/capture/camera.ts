import type { Capture, Screen, VisualFlaw } from '../../core/capture.ts';
import { type ElementTarget, hasTarget } from '../../core/target.ts';
import type { FlowContext } from '../flow/flow-context.ts';
import type { ClockAndSeed } from '../inpage/sameness/main.ts';
import { examineTarget, refuseInvalidSelector } from '../inspect/locate.ts';
import { problemsOf } from '../inspect/problems.ts';
import { pageScriptCall, untraced } from '../playwright.ts';
import type { BrowserSession } from '../session/session.ts';
import { type Leveller, levelWith } from '../still/levelling.ts';
import { StillPage } from '../still/still-page.ts';
import { ExchangeWatch } from './exchanges.ts';
import { WHOLE_PAGE_MS } from './screenshot.ts';
import type { StateTour } from './states/state-tour.ts';
import { awaitStillness } from './stillness.ts';
import { flawsOnScreen, neutralText, takeScreen } from './take-screen.ts';

/** What makes the two sides of a comparison see the same world. */
export interface CameraSettings {
  /** The instant at which each session's clock starts. It is the random seed too. Without it, both are real. */
  clock?: number;
  seedsCrypto?: boolean;
  /** The flow is paced as for pictures, and none is taken. */
  skipsPictures?: boolean;
  /** With it, each screen whose words differ from the base's is also pictured with the base's. */
  leveller?: Leveller;
}

export type ScreenCaptures = Pick<Capture, 'screens' | 'flaws' | 'problems' | 'assertedElements' | 'links'>;

const BLANK_SCREEN: VisualFlaw = { kind: 'blank_screen', element: 'html', summary: 'The screen is blank' };

const sessions = new WeakMap<BrowserSession, { offsetMs: number; seeds: number; installed?: AsyncDisposable }>();

/** Takes the pictures and readings of one flow that a comparison needs. */
export class Camera implements Disposable {
  readonly #exchanges: ExchangeWatch;
  readonly #screens: Screen[] = [];
  readonly #flaws = new Map<string, VisualFlaw>();
  readonly #links = new Set<string>();

  constructor(
    private readonly ctx: FlowContext,
    private readonly settings: CameraSettings,
    private readonly states?: StateTour,
  ) {
    levelWith(ctx, settings.leveller);
    this.#exchanges = new ExchangeWatch(ctx, (text) => neutralText(ctx, text).replaceAll(ctx.shared.cwd, ''));
  }

  [Symbol.dispose](): void {
    this.#exchanges[Symbol.dispose]();
  }

  /** Gives the pages that load from now on a new seed: with one seed, a reloaded page would repeat its ids. */
  async reseed(): Promise<void> {
    const { session, page } = this.ctx;
    const { clock, seedsCrypto = false } = this.settings;
    if (clock === undefined) return;
    const state = sessions.get(session) ?? { offsetMs: clock - Date.now(), seeds: 0 };
    sessions.set(session, state);
    const seed = [...this.ctx.flow.label].reduce(
      (hash, letter) => Math.imul(hash, 31) + letter.charCodeAt(0),
      clock / 1000,
    );
    const sameness: ClockAndSeed = { offsetMs: state.offsetMs, seed: seed + 7919 * state.seeds++, seedsCrypto };
    const source = await pageScriptCall('sameness', sameness);
    await untraced(page, async () => {
      await state.installed?.[Symbol.asyncDispose]();
      state.installed = await session.context.addInitScript(source);
    });
  }

  /** Takes the screen that the first `step` steps led to. */
  async shoot(step: number, isLast = false): Promise<void> {
    const { ctx, states } = this;
    await ctx.ask('loadLazyParts');
    await awaitStillness(ctx);
    if (this.settings.skipsPictures) return;
    for (const selector of this.#screens.length ? [] : ctx.flow.mask)
      await refuseInvalidSelector(ctx.page.mainFrame(), selector, 'mask');
    const screen = await this.#takeStill(step, isLast);
    this.#screens.push(screen);
    if (!isLast) await states?.between(screen);
  }

  /** Takes the page with its moving parts at their start, and then with each further slide that they have. */
  async #takeStill(step: number, isLast: boolean): Promise<Screen> {
    const { ctx, states } = this;
    const isCompared = this.settings.clock !== undefined;
    await using still = await StillPage.hold(ctx, isCompared ? { isLast } : undefined);
    const { file, links } = await takeScreen(ctx, `screen-${step}`, {
      touched: states?.touched,
      extend: async (survey) => {
        // A dialog is gone by the time of the picture.
        survey.text.push(...ctx.log.dialogs.map(({ type, message }) => `[${type}] ${message}`));
        if (isLast) survey.exchanges = await this.#exchanges.read();
      },
    });
    for (const flaw of await flawsOnScreen(ctx)) this.#flaws.set(flaw.summary, flaw);
    for (const link of links) this.#links.add(link);
    const screen: Screen = { step, file };
    for await (const { state, count } of still?.slides() ?? []) {
      screen.states ??= [];
      const slide = await takeScreen(ctx, `screen-${step}-state-${screen.states.length + 1}`, {
        extend: ({ text }) => {
          ctx.session.coverage?.shown(text.join(' '));
          text.push(`[slides] ${count}`);
        },
      });
      // Between steps it is chance whether a carousel has begun to turn.
      screen.states.push({ state, file: slide.file, reveals: isLast ? [`[one of ${count} slides]`] : undefined });
    }
    return screen;
  }

  /** Takes the last screen too, if it is told after how many steps that is. */
  async finish(stepsDone?: number): Promise<ScreenCaptures> {
    const ctx = this.ctx;
    ctx.deadline = Date.now() + WHOLE_PAGE_MS;
    if (stepsDone !== undefined && this.#screens.at(-1)?.step !== stepsDone) await this.shoot(stepsDone, true);
    const { blank } = await ctx.ask('facts');
    const assertedElements = [];
    for (const assertion of ctx.flow.assertions) {
      const target = assertion as ElementTarget;
      const seen = hasTarget(target) ? await examineTarget(ctx, target, { use: 'see' }) : undefined;
      const element = seen?.ok ? seen.value.report.fingerprint : null;
      assertedElements.push(element && { ...element, name: ctx.quote(element.name) });
    }
    return {
      screens: this.#screens,
      flaws: [...this.#flaws.values(), ...(blank ? [BLANK_SCREEN] : [])],
      problems: await problemsOf(ctx),
      assertedElements,
      links: [...this.#links].slice(0, 500),
    };
  }
}
