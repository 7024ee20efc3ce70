import fs from 'node:fs/promises';
import path from 'node:path';
import type { Locator } from 'playwright-core';
import type { VisualFlaw } from '../../core/capture.ts';
import { intersects, type PageSnapshot, type Rect } from '../../core/comparison.ts';
import { DEV_TOOL_ELEMENTS } from '../../core/dev-tools.ts';
import { LIMITS } from '../../core/limits.ts';
import { withoutRandomIds } from '../../core/random-ids.ts';
import { type Touched, touchesAspect } from '../../core/touched.ts';
import { swallow } from '../../host/debug-log.ts';
import type { FlowContext } from '../flow/flow-context.ts';
import { takeLevelled } from '../still/levelling.ts';
import { StillPage } from '../still/still-page.ts';
import { takeScreenshot } from './screenshot.ts';

export interface ScreenOptions {
  /** The part of the page to picture, if not its top. `view` is what the window shows. */
  area?: Rect | 'view';
  touched?: Touched;
  /** Adds to what was read from the page. */
  extend?(survey: PageSnapshot): Promise<void> | void;
}

export const SCREEN_WIDTH = 4000;
const FRAME_MS = 1500;

/** Drawn by development servers, at times of their own. */
const HIDE_TOOLING = `${DEV_TOOL_ELEMENTS} { display: none !important; }`;

export function maskedElements({ page, flow }: FlowContext): Locator | undefined {
  const [first, ...rest] = flow.mask.map((selector) => page.locator(selector));
  return first && rest.reduce((all, one) => all.or(one), first);
}

/** A text with no secret, and no word of which side it is from. */
export function neutralText({ shared }: FlowContext, text: string): string {
  const { origin, host } = new URL(shared.baseUrl);
  return shared.secrets
    .disguise(text)
    .replaceAll(origin, '')
    .replaceAll(encodeURIComponent(origin), '')
    .replaceAll(host, '');
}

const inAnyOrder = (addresses: string): string =>
  [...new Set(withoutRandomIds(addresses).split('; '))].sort().join('; ');

function neutralSurvey(ctx: FlowContext, survey: PageSnapshot, area: Rect): PageSnapshot {
  const clean = (text: string) => neutralText(ctx, text);
  const inPicture = (box: Rect): Rect => ({ ...box, x: box.x - area.x, y: box.y - area.y });
  const cleanAll = (named?: Record<string, string>, then = (value: string) => value) =>
    named && Object.fromEntries(Object.entries(named).map(([name, value]) => [clean(name), then(clean(value))]));
  const { styled } = survey;
  return {
    ...survey,
    url: withoutRandomIds(clean(survey.url)),
    title: clean(survey.title),
    text: survey.text.map(clean),
    popupText: survey.popupText?.map(clean),
    controls: survey.controls.map((control) =>
      clean(control).replace(/ to \S+|^(?:choices|value) of .*/, withoutRandomIds),
    ),
    styles: cleanAll(survey.styles),
    fieldRules: cleanAll(survey.fieldRules),
    hiddenLinks: cleanAll(survey.hiddenLinks, inAnyOrder),
    elements: survey.elements
      .filter(({ box }) => intersects(box, area))
      .map(({ name, box }) => ({ name: ctx.quote(name, 70), box: inPicture(box) })),
    masks: survey.masks.map(inPicture),
    styled: styled && Object.fromEntries(Object.entries(styled).map(([id, boxes]) => [id, boxes.map(inPicture)])),
  };
}

async function addFrames(ctx: FlowContext, survey: PageSnapshot): Promise<void> {
  const frames = ctx.page.frames().filter((frame) => frame.parentFrame() && frame.url());
  const read = frames.map((frame) => ctx.ask('frameSurvey', { frame, timeoutMs: FRAME_MS }).catch(swallow));
  for (const inner of await Promise.all(read)) {
    if (!inner || survey.masks.some((mask) => intersects(mask, inner.box))) continue;
    survey.text.push(...inner.text);
    survey.controls.push(...inner.controls);
  }
}

const withinBounds = (part: Rect): Rect => ({
  ...part,
  width: Math.min(part.width, SCREEN_WIDTH),
  height: Math.min(part.height, LIMITS.screenHeight.value),
});

/** Stores a picture of the page as it is now, and beside it what can be read from it. */
export async function takeScreen(
  ctx: FlowContext,
  name: string,
  { area: wanted, touched, extend }: ScreenOptions = {},
): Promise<{ file: string; links: string[] }> {
  await using _still = await StillPage.hold(ctx);
  const [{ whole, view }, masked] = [await ctx.ask('loadLazyParts'), maskedElements(ctx)];
  // A pane may have slid off the page.
  const area = withinBounds(wanted === 'view' || (wanted && !intersects(wanted, whole)) ? view : (wanted ?? whole));
  // The window is left alone where it can be: a picture of more resizes it for a moment, which a page can notice.
  const inView = { ...area, x: area.x - view.x, y: area.y - view.y };
  const fits =
    wanted &&
    inView.x >= 0 &&
    inView.y >= 0 &&
    inView.x + area.width <= view.width &&
    inView.y + area.height <= view.height;
  const still = { animations: 'disabled', caret: 'hide', style: HIDE_TOOLING } as const;
  const picture = (as = name, clip = fits ? inView : area) =>
    takeScreenshot(ctx, as, { fullPage: !fits, clip, ...still, mask: masked && [masked] });
  const file = await (ctx.session.coverage?.aside(ctx.page, picture) ?? picture());
  const { links, ...survey } = await ctx.ask('survey', { about: masked });
  await addFrames(ctx, survey);
  if (!wanted && touched && touchesAspect(touched, 'undrawn'))
    survey.styles = await ctx.ask('undrawnStyles', { options: touched });
  survey.styled = await ctx.session.coverage?.styledIn(ctx.page);
  await extend?.(survey);
  await fs.writeFile(path.join(ctx.shared.scratch, `${file}.json`), JSON.stringify(neutralSurvey(ctx, survey, area)));
  await takeLevelled(ctx, { name, masked, neutral: (text) => neutralText(ctx, text) }, async (as) => {
    // Other words can make the page longer or shorter.
    await picture(as, wanted ? undefined : withinBounds((await ctx.ask('loadLazyParts')).whole));
  });
  return { file, links };
}

export async function flawsOnScreen(ctx: FlowContext): Promise<VisualFlaw[]> {
  const flaws = await ctx.ask('flaws', { about: maskedElements(ctx) });
  return flaws.map((flaw) => ({ ...flaw, summary: ctx.quote(flaw.summary, 200) }));
}
