import type { Capture, Screen } from '../../../core/capture.ts';
import { unlessEmpty } from '../../../core/collections.ts';
import { LIMITS } from '../../../core/limits.ts';
import { leavesNoTrace, nameOfState, type ScreenState } from '../../../core/screen-states.ts';
import { plural } from '../../../core/text.ts';
import type { Touched } from '../../../core/touched.ts';
import type { FlowContext } from '../../flow/flow-context.ts';
import { untraced } from '../../playwright.ts';
import { listenersOf } from '../../reach/listeners.ts';
import { isInput } from '../../steps/table.ts';
import { maskedElements } from '../take-screen.ts';
import { aside } from './aside.ts';
import { emulate, forcePseudoState } from './emulate.ts';
import { ScrollWalk } from './scroll-walk.ts';
import { StateAlbum } from './state-album.ts';

/** What a later flow still needs of this one: its very page, only its cookies and storage, or nothing. */
export type Handover = 'page' | 'session' | 'nothing';

type StateCaptures = Pick<Capture, 'screens' | 'flaws' | 'problems' | 'statesLeftOut'>;

const MOST_OVERLAY_PAGES = 5;

async function visit(album: StateAlbum, states: ScreenState[]): Promise<void> {
  const { ctx, touched } = album;
  for (const state of states.slice(0, LIMITS.screenStates.value)) {
    const undoing = [await emulate(ctx, state)];
    // A script may draw the page anew for its size, and the marks belong on what it drew.
    if (state.width || state.height) await album.settle();
    await ctx.ask('enterState', { options: { touched, state } });
    if (state.pseudo) undoing.push(await forcePseudoState(ctx, state.pseudo));
    await album.settle();
    await album.take(nameOfState(state));
    for (const undo of undoing.toReversed()) await undo();
    await ctx.ask('leaveState');
  }
  if (states.length > 0) await album.settle();
  const more = states.length - LIMITS.screenStates.value;
  if (more > 0) album.leftOut.add(plural(more, 'state'));
}

/** Forced states reach no script, so what listens for the pointer or the focus gets the real thing. */
async function point(album: StateAlbum): Promise<void> {
  const { ctx } = album;
  const moveTo = ({ x, y }: { x: number; y: number }) => untraced(ctx.page, () => ctx.page.mouse.move(x, y));
  const targets = await ctx.ask('pointerTargets', { options: { heard: await listenersOf(ctx) } });
  for (const [index, { name, by }] of targets.slice(0, LIMITS.screenStates.value).entries()) {
    await moveTo({ x: 0, y: 0 });
    const middle = await ctx.ask('pointAt', { options: { index } });
    if (!middle) continue;
    if (by === 'hover') await moveTo(middle);
    await album.settle();
    await album.take(`on ${by} of ${ctx.quote(name)}`, { area: 'view' });
  }
  const more = targets.length - LIMITS.screenStates.value;
  if (more > 0) album.leftOut.add(`${plural(more, 'element')} to point at`);
}

/** Shows one flow's screens in the states that the change touches. docs/states.md says which, and when. */
export class StateTour {
  /** The touched elements whose states have been pictured on the way. */
  readonly #signs = new Set<string>();

  constructor(
    private readonly ctx: FlowContext,
    readonly touched: Touched,
  ) {}

  async #wanted(ctx: FlowContext): Promise<{ states: ScreenState[]; sign: string }> {
    const { touched } = this;
    return touched.rules.length > 0 ? ctx.ask('wantedStates', { options: touched }) : { states: [], sign: '' };
  }

  /** Between two steps, takes the states that leave no trace, of touched elements that have not been drawn before. */
  async between(screen: Screen): Promise<void> {
    const { states, sign } = await this.#wanted(this.ctx);
    if (!sign || this.#signs.has(sign)) return;
    this.#signs.add(sign);
    const { deadline } = this.ctx;
    await visit(new StateAlbum(this.ctx, this.touched, screen), states.filter(leavesNoTrace));
    this.ctx.deadline = deadline;
  }

  /** After a search's try, enters the states without picturing them: a rule that holds in one is what it looks for. */
  async tryOut(): Promise<void> {
    const { states } = await this.#wanted(this.ctx);
    if (states.length > 0) await aside(this.ctx, (ctx) => visit(new StateAlbum(ctx, this.touched), states));
  }

  /**
   * Once the flow is done, adds the states of its last screen to what was captured:
   * 1. `#passOverlays` gets them out of the way, after the states of the change that may be in them.
   * 2. `visit` enters each state that the page wants for the change.
   * 3. `ScrollWalk` goes through what can be scrolled.
   * 4. `point` hovers and focuses for scripts.
   */
  async finish(captured: StateCaptures, handover: Handover): Promise<StateCaptures> {
    const { ctx: flowContext, touched } = this;
    const screen = captured.screens?.at(-1);
    if (!screen) return {};
    if (handover === 'page') return this.between(screen).then(() => ({}));
    const isUnasked = flowContext.flow.steps.filter(isInput).at(-1)?.action === 'navigate';
    const listScrollers = (ctx: FlowContext) => ctx.ask('scrollers', { about: maskedElements(ctx) });
    const overlays = await flowContext.ask('overlays', { options: { isUnasked, touched } });
    const isAsked = touched.scrolls || touched.points || overlays.count > 0;
    if (!isAsked && !(await listScrollers(flowContext)).some(({ isVirtual }) => isVirtual)) return {};

    let album: StateAlbum | undefined;
    const problems = await aside(flowContext, async (ctx) => {
      album = new StateAlbum(ctx, touched, screen);
      if (overlays.areTouched) await visit(album, (await this.#wanted(ctx)).states);
      if (overlays.count > 0) await this.#passOverlays(album, isUnasked, handover);
      await visit(album, (await this.#wanted(ctx)).states);
      await new ScrollWalk(album).all(await listScrollers(ctx));
      if (touched.points) await point(album);
      if (overlays.count > 0) await ctx.ask('showOverlays');
    });
    const { flaws = [], problems: known = [] } = captured;
    const isNew = (album?.flaws ?? []).filter(({ summary }) => !flaws.some((one) => one.summary === summary));
    return {
      flaws: [...flaws, ...isNew],
      problems: [...known, ...problems.filter(({ key }) => !known.some((one) => one.key === key))],
      statesLeftOut: unlessEmpty([...(album?.leftOut ?? [])]),
    };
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
  }
}
