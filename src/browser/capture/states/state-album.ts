import { setTimeout as sleep } from 'node:timers/promises';
import type { BrowserProblem, Screen, VisualFlaw } from '../../../core/capture.ts';
import type { Touched } from '../../../core/touched.ts';
import { hashJson } from '../../../host/hash.ts';
import type { FlowContext } from '../../flow/flow-context.ts';
import { problemsOf } from '../../inspect/problems.ts';
import { pause } from '../../waiting/wait.ts';
import { WHOLE_PAGE_MS } from '../screenshot.ts';
import { awaitStillness } from '../stillness.ts';
import { flawsOnScreen, type ScreenOptions, takeScreen } from '../take-screen.ts';

/** A page hears of a scroll or a resize with its next paint, and its observers with the one after. */
const PAINTS = { count: 2, withinMs: 500 };
/** The browser says this when a page resizes within one frame, which a new size of the window brings about by chance. */
const RESIZE_NOTICE = /ResizeObserver loop/;
const AT_ONCE = { horizonMs: 600, patienceMs: Infinity };

/** The pictures of one screen's states. */
export class StateAlbum {
  readonly flaws: VisualFlaw[] = [];
  readonly problems: BrowserProblem[] = [];
  /** The states in which problems were looked out for. */
  readonly watched: string[] = [];
  /** What a limit kept out. */
  readonly leftOut = new Set<string>();
  /** Follows each name, once the page is no longer as the flow left it. */
  suffix = '';
  /** A page that never rests, as under a ticker, would be waited for in full at every state. */
  readonly #isRestless: boolean;

  /** Without a `screen` nothing is pictured, and only the code that each state runs is counted. */
  constructor(
    readonly ctx: FlowContext,
    readonly touched: Touched,
    readonly screen?: Screen,
  ) {
    this.#isRestless = ctx.activity.work(AT_ONCE) !== undefined;
  }

  /** Waits for what the page does about a new state. */
  async settle(): Promise<void> {
    const { ctx } = this;
    ctx.deadline = Date.now() + WHOLE_PAGE_MS;
    ctx.activity.reset();
    await ctx.look();
    const [paints, startedAt] = [(ctx.activity.top?.paints ?? 0) + PAINTS.count, Date.now()];
    while ((ctx.activity.top?.paints ?? paints) < paints && Date.now() - startedAt < PAINTS.withinMs) {
      await sleep(10);
      await ctx.look();
    }
    await (this.#isRestless ? pause(ctx, 'restless') : awaitStillness(ctx));
  }

  /** Puts what has gone wrong since the last time down to a state. */
  async noteProblems(state: string): Promise<void> {
    const { ctx, problems } = this;
    this.watched.push(state);
    if (ctx.log.errors.length === 0 || !this.screen) return;
    const counts = ({ kind, status, summary }: BrowserProblem) =>
      (kind === 'uncaught' && !RESIZE_NOTICE.test(summary)) || (kind === 'request' && status);
    const fresh = (await problemsOf(ctx)).filter(counts).filter(({ key }) => !problems.some((one) => one.key === key));
    problems.push(...fresh.map((one) => ({ ...one, state, summary: `${one.summary} ${state}` })));
  }

  async take(name: string, { reveals, ...options }: ScreenOptions & { reveals?: string[] } = {}): Promise<void> {
    const { ctx, screen, touched } = this;
    if (!screen) return ctx.session.coverage?.collect();
    const state = [name, this.suffix].filter(Boolean).join(', ');
    screen.states ??= [];
    const { file } = await takeScreen(ctx, `screen-${screen.step}-${hashJson(state).slice(0, 8)}`, {
      ...options,
      touched,
      extend: async (survey) => {
        await options.extend?.(survey);
        ctx.session.coverage?.shown(survey.text.join(' '));
      },
    });
    screen.states.push({ state, file, reveals });
    if (!options.area) this.flaws.push(...(await flawsOnScreen(ctx)).map((flaw) => ({ ...flaw, state })));
  }
}
