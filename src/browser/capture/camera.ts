import fs from 'node:fs/promises';
import path from 'node:path';
import type { Locator } from 'playwright-core';
import type { Capture, Screen, VisualFlaw } from '../../core/capture.ts';
import type { PageSnapshot } from '../../core/comparison.ts';
import { DEV_TOOL_ELEMENTS } from '../../core/dev-tools.ts';
import { LIMITS } from '../../core/limits.ts';
import { withoutRandomIds } from '../../core/random-ids.ts';
import { type ElementTarget, hasTarget } from '../../core/target.ts';
import type { FlowContext } from '../flow/flow-context.ts';
import type { ClockAndSeed } from '../inpage/sameness/main.ts';
import { examineTarget, refuseInvalidSelector } from '../inspect/locate.ts';
import { problemsOf } from '../inspect/problems.ts';
import { pageScriptCall, untraced } from '../playwright.ts';
import type { BrowserSession } from '../session/session.ts';
import { pause } from '../waiting/wait.ts';
import { ExchangeWatch } from './exchanges.ts';
import { takeScreenshot, WHOLE_PAGE_MS } from './screenshot.ts';

/** What makes the two sides of a comparison see the same world. */
export interface CameraSettings {
  /** The instant at which each session's clock starts. It is the random seed too. Without it, both are real. */
  clock?: number;
  seedsCrypto?: boolean;
}

export type ScreenCaptures = Pick<Capture, 'screens' | 'flaws' | 'problems' | 'assertedElements' | 'links'>;

/** Drawn by development servers, at times of their own. */
const HIDE_TOOLING = `${DEV_TOOL_ELEMENTS} { display: none !important; }`;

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
  ) {
    this.#exchanges = new ExchangeWatch(ctx, (text) => this.#clean(text).replaceAll(ctx.shared.cwd, ''));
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

  async #masked(): Promise<Locator | undefined> {
    const { page, flow } = this.ctx;
    for (const selector of this.#screens.length ? [] : flow.mask)
      await refuseInvalidSelector(page.mainFrame(), selector, 'mask');
    const [first, ...rest] = flow.mask.map((selector) => page.locator(selector));
    return first && rest.reduce((all, one) => all.or(one), first);
  }

  /** Takes the screen that the first `step` steps led to. */
  async shoot(step: number, isLast = false): Promise<void> {
    const ctx = this.ctx;
    await ctx.ask('loadLazyParts');
    await pause(ctx, 'picture');
    const [size, masked] = [await ctx.ask('loadLazyParts'), await this.#masked()];
    const clip = {
      x: 0,
      y: 0,
      width: Math.min(size.width, 4000),
      height: Math.min(size.height, LIMITS.screenHeight.value),
    };
    const still = { animations: 'disabled', caret: 'hide', style: HIDE_TOOLING } as const;
    const picture = () =>
      takeScreenshot(ctx, `screen-${step}`, { fullPage: true, clip, ...still, mask: masked && [masked] });
    const file = await (ctx.session.coverage?.aside(ctx.page, picture) ?? picture());
    const { links, ...survey } = await ctx.ask('survey', { about: masked });
    // A dialog is gone by the time of the picture.
    survey.text.push(...ctx.log.dialogs.map(({ type, message }) => `[${type}] ${message}`));
    if (isLast) survey.exchanges = await this.#exchanges.read();
    await fs.writeFile(path.join(ctx.shared.scratch, `${file}.json`), JSON.stringify(this.#neutral(survey)));
    for (const { summary, ...flaw } of await ctx.ask('flaws', { about: masked })) {
      this.#flaws.set(summary, { ...flaw, summary: ctx.quote(summary, 200) });
    }
    this.#screens.push({ step, file });
    for (const link of links) this.#links.add(link);
  }

  /** A text with no secret, and no word of which side it is from. */
  readonly #clean = (text: string): string => {
    const { baseUrl, secrets } = this.ctx.shared;
    const { origin, host } = new URL(baseUrl);
    return secrets
      .disguise(text)
      .replaceAll(origin, '')
      .replaceAll(encodeURIComponent(origin), '')
      .replaceAll(host, '');
  };

  #neutral(survey: PageSnapshot): PageSnapshot {
    const [{ quote }, clean] = [this.ctx, this.#clean];
    return {
      ...survey,
      url: withoutRandomIds(clean(survey.url)),
      title: clean(survey.title),
      text: survey.text.map(clean),
      controls: survey.controls.map((control) => clean(control).replace(/ to \S+/, withoutRandomIds)),
      elements: survey.elements.map(({ name, box }) => ({ name: quote(name, 70), box })),
    };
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
