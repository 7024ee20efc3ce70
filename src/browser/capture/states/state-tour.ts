import type { Capture, Screen } from '../../../core/capture.ts';
import { unlessEmpty } from '../../../core/collections.ts';
import { isQuiet, type ScreenState } from '../../../core/screen-states.ts';
import { type Touched, touchesStates } from '../../../core/touched.ts';
import type { FlowContext } from '../../flow/flow-context.ts';
import { isInput } from '../../steps/table.ts';
import { maskedElements } from '../take-screen.ts';
import { harmlessly } from './harmlessly.ts';
import { pointAtListeners } from './point.ts';
import { loadsByPages, ScrollWalk } from './scroll-walk.ts';
import { StateAlbum } from './state-album.ts';
import { visitStates } from './visit.ts';

/** What a later flow still needs of this one: its very page, only its cookies and storage, or nothing. */
export type Handover = 'page' | 'session' | 'nothing';

type StateCaptures = Pick<Capture, 'screens' | 'flaws' | 'problems' | 'statesWatched' | 'statesLeftOut'>;

const MOST_OVERLAY_PAGES = 5;

/** Shows one flow's screens in the states that the change touches. docs/states.md says which, and when. */
export class StateTour {
  /** The touched elements that have been drawn on the way, and whether they still lack the states that a script would hear of. */
  readonly #lacking = new Map<string, boolean>();

  constructor(
    private readonly ctx: FlowContext,
    readonly touched: Touched,
  ) {}

  async #wanted(ctx: FlowContext): Promise<{ states: ScreenState[]; drawn: string[] }> {
    const { touched } = this;
    return touched.rules.length > 0 ? ctx.ask('wantedStates', { options: touched }) : { states: [], drawn: [] };
  }

  /** Whether a screen is that of a page as it was opened. The crawl opens those too. */
  #isAsOpened({ step }: Screen): boolean {
    return (this.ctx.flow.steps.slice(0, step).findLast(isInput)?.action ?? 'navigate') === 'navigate';
  }

  /** Before a further step, takes the states that no script hears of, if a touched element is drawn for the first time. */
  async between(screen: Screen): Promise<void> {
    const { states, drawn } = await this.#wanted(this.ctx);
    const fresh = drawn.filter((one) => !this.#lacking.has(one));
    if (fresh.length === 0) return;
    for (const one of fresh) this.#lacking.set(one, !states.every(isQuiet) && !this.#isAsOpened(screen));
    const { deadline } = this.ctx;
    await visitStates(new StateAlbum(this.ctx, this.touched, screen), states.filter(isQuiet), true);
    this.ctx.deadline = deadline;
  }

  /** After a search's try, enters the states without picturing them: a rule that holds in one is what it looks for. */
  async tryOut(): Promise<void> {
    const { states } = await this.#wanted(this.ctx);
    if (states.length > 0) await harmlessly(this.ctx, (ctx) => visitStates(new StateAlbum(ctx, this.touched), states));
  }

  /** Once the flow is done, adds the states of its last screen to what was captured. */
  async finish(captured: StateCaptures, handover: Handover): Promise<StateCaptures> {
    const { screens, flaws = [], problems = [] } = captured;
    const screen = screens?.at(-1);
    if (!screen) return {};
    if (handover === 'page') await this.between(screen);
    const album = handover === 'page' ? undefined : await this.#tour(screen, handover);
    const lacking = [...this.#lacking].flatMap(([element, lacks]) => (lacks ? this.ctx.quote(element, 40) : []));
    return {
      flaws: [...flaws, ...(album?.flaws ?? []).filter(({ summary }) => !flaws.some((one) => one.summary === summary))],
      problems: [...problems, ...(album?.problems ?? []).filter(({ key }) => !problems.some((one) => one.key === key))],
      statesWatched: album?.watched,
      statesLeftOut: unlessEmpty([
        ...(album?.leftOut ?? []),
        ...lacking.slice(0, 1).map((one) => `other widths of ${one}, which shows only between steps`),
      ]),
    };
  }

  /**
   * 1. `#passOverlays` gets them out of the way, after a look at them if the change may be in one.
   * 2. `#lookAround` enters each state that the page wants for the change, and scrolls.
   * 3. `pointAtListeners` hovers and focuses for scripts.
   */
  async #tour(screen: Screen, handover: Handover): Promise<StateAlbum | undefined> {
    const { ctx: flowContext, touched } = this;
    const [isUnasked, isPaged] = [this.#isAsOpened(screen), loadsByPages(flowContext)];
    const asking = { about: maskedElements(flowContext), options: { isUnasked, touched } };
    const { overlays, areas } = await flowContext.ask('hiddenParts', asking);
    if (!touchesStates(touched) && overlays.count === 0 && !areas.some(({ isVirtual }) => isVirtual || isPaged))
      return undefined;
    let album: StateAlbum | undefined;
    await harmlessly(flowContext, async (ctx) => {
      album = new StateAlbum(ctx, touched, screen);
      if (overlays.areTouched) await this.#lookAround(album, isPaged);
      if (overlays.count > 0) await this.#passOverlays(album, isUnasked, handover);
      await this.#lookAround(album, isPaged);
      if (touched.points) await pointAtListeners(album);
      await album.noteProblems('on hover or focus');
      if (overlays.count > 0) await ctx.ask('showOverlays');
    });
    return album;
  }

  async #lookAround(album: StateAlbum, isPaged: boolean): Promise<void> {
    const { held } = album.ctx.log;
    const { states, drawn } = await this.#wanted(album.ctx);
    for (const one of drawn) this.#lacking.set(one, false);
    await visitStates(album, states);
    held.clear();
    await new ScrollWalk(album, isPaged).all();
    await album.noteProblems('on scrolling');
    for (const request of [...held].filter((one) => /^(?!MESSAGE)\w+ \//.test(one)).slice(0, 1))
      album.leftOut.add(`what ${album.ctx.quote(request, 60)} would bring on scrolling, as it may write`);
  }

  /** An answer is remembered in a cookie, so it is given only where no later flow expects the question. */
  async #passOverlays(album: StateAlbum, isUnasked: boolean, handover: Handover): Promise<void> {
    const asking = { options: { isUnasked } };
    for (let turn = 0; handover === 'nothing' && turn < MOST_OVERLAY_PAGES; turn++) {
      if ((await album.ctx.ask('answerOverlays', asking)) === 0) break;
      await album.settle();
    }
    await album.ctx.ask('hideOverlays', asking);
    await album.settle();
    album.suffix = 'with overlays closed';
    await album.take('');
    await album.noteProblems(album.suffix);
  }
}
