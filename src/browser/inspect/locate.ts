import type { Frame, Locator } from 'playwright-core';
import { DefectError } from '../../core/defect.ts';
import { describeTarget, type ElementTarget } from '../../core/target.ts';
import { clip, escapeRegExp, oneLine } from '../../core/text.ts';
import { fails, type Observation } from '../failure.ts';
import type { FlowContext } from '../flow/flow-context.ts';
import type { ElementReport, ElementUse, ExamineOptions } from '../inpage/inspector/examine.ts';
import type { Questions } from '../inpage/inspector/questions.ts';
import type { ElementObstacle } from '../inpage/inspector/sight.ts';
import { untraced } from '../playwright.ts';
import { askInspector, type InspectorAnswer, type InspectorQuery, PageSilent } from './ask.ts';

/** The whole name first, then a name that starts with it: "Save" may be "Save draft", never "Cannot save". */
function byName(name: string, locate: (pattern: RegExp) => Locator): [Locator, Locator] {
  const words = name.trim().split(/\s+/).map(escapeRegExp).join('\\s+');
  const sign = '[^a-z0-9\\u00c0-\\u1fff\\u3040-\\ud7ff]';
  return [locate(new RegExp(`^${sign}*${words}${sign}*$`, 'i')), locate(new RegExp(`^${sign}*${words}${sign}`, 'i'))];
}

/** The locators for a target. The first that matches anything is the target's. */
function locatorsFor(frame: Frame, target: ElementTarget, isCounting: boolean): [Locator, ...Locator[]] {
  const { testId, selector, role, name, label, text } = target;
  if (testId) return [frame.getByTestId(testId)];
  if (selector) return [frame.locator(selector)];
  if (role) {
    const byRole = (includeHidden: boolean): [Locator, ...Locator[]] => {
      const locate = (pattern?: RegExp) => frame.getByRole(role as 'button', { name: pattern, includeHidden });
      return name ? byName(name, locate) : [locate()];
    };
    // A hidden match is worth finding, to say what hides it.
    return [...byRole(isCounting), ...byRole(true)];
  }
  if (label) return byName(label, (pattern) => frame.getByLabel(pattern));
  return [text ? frame.getByText(text) : frame.locator('body')];
}

/** Why a selector cannot be used; undefined if it can. */
export async function selectorFault(frame: Frame, selector: string): Promise<string | undefined> {
  try {
    await untraced(frame.page(), () => frame.locator(selector).count());
    return undefined;
  } catch (error) {
    // If the page answers to a sound selector, the fault was this one's.
    await askInspector(frame, 'title');
    const [reason = ''] = (error as Error).message.split('\n');
    return clip(oneLine(reason.replace(/^.*?(?:count: |'Document': )+/, '')), 200);
  }
}

export async function refuseInvalidSelector(frame: Frame, selector: string, noun = 'selector'): Promise<void> {
  const fault = await selectorFault(frame, selector);
  if (fault) throw new DefectError('invalid_selector', `The ${noun} ${selector} is invalid: ${fault}`, 'Correct it.');
}

async function askAboutLocators<Name extends keyof Questions>(
  ctx: FlowContext,
  frame: Frame,
  target: ElementTarget,
  name: Name,
  options: InspectorQuery<Name>['options'],
): Promise<{ locator: Locator; answer: InspectorAnswer<Name> }> {
  let [locator, ...fallbacks] = locatorsFor(frame, target, name === 'count');
  for (const fallback of fallbacks) {
    if ((await ctx.ask('count', { frame, about: locator })) > 0) break;
    locator = fallback;
  }
  try {
    return { locator, answer: await ctx.ask(name, { frame, about: locator, options }) };
  } catch (error) {
    if (!(error instanceof PageSilent) && target.selector) await refuseInvalidSelector(frame, target.selector);
    throw error;
  }
}

async function frameFor(ctx: FlowContext, selector: string): Promise<Observation<Frame>> {
  const found = await findElement(ctx, { selector }, { use: 'see' });
  if (!found.ok) return { ...found, failure: { ...found.failure, summary: `Frame: ${found.failure.summary}` } };
  const frame = await untraced(ctx.page, async () => {
    await using handle = await found.value.locator.elementHandle({ timeout: ctx.patienceMs() });
    return await handle?.contentFrame();
  });
  if (frame?.url()) return { ok: true, value: frame };
  // A lazy frame loads once it is near the viewport.
  if (frame) await untraced(ctx.page, () => found.value.locator.scrollIntoViewIfNeeded());
  const state = frame ? 'has not loaded' : 'is not an iframe';
  return fails('selector_not_found', `${selector} ${state}.`, 'Point "frame" at the <iframe> element.', { selector });
}

/** Asks the inspector about a target's matches. It does not hold while the target's frame is missing. */
export async function askAbout<Name extends keyof Questions>(
  ctx: FlowContext,
  target: ElementTarget,
  name: Name,
  options?: InspectorQuery<Name>['options'],
): Promise<Observation<{ locator: Locator; answer: InspectorAnswer<Name> }>> {
  const framed = target.frame ? await frameFor(ctx, target.frame) : undefined;
  if (framed && !framed.ok) return framed;
  const frame = framed?.value ?? ctx.page.mainFrame();
  try {
    return { ok: true, value: await askAboutLocators(ctx, frame, target, name, options) };
  } catch (error) {
    const isReplaced = framed ? frame.isDetached() : frame !== ctx.page.mainFrame();
    if (isReplaced && !ctx.page.isClosed()) return askAbout(ctx, target, name, options);
    throw error;
  }
}

const OBSTACLE_HINTS: Record<ElementObstacle['kind'], string> = {
  hidden: 'Make the app show it, or add the step that reveals it.',
  transparent: 'Fix the style that hides it, or add the step that reveals it.',
  clipped: 'Fix the layout that hides it, or add the step that reveals it.',
  covered: 'Remove what covers it, or add a step that closes it.',
  disabled: 'Fix what keeps it disabled, or add the steps that enable it.',
  unfit: 'Point the step at the field itself.',
};

export interface LocatedElement {
  /** The one element. */
  locator: Locator;
  report: ElementReport;
}

export function notFound(ctx: FlowContext, target: ElementTarget) {
  const selector = ctx.quote(describeTarget(target), 200);
  const hint = 'If it was renamed, use its new selector; otherwise fix what keeps it from being rendered.';
  return fails('selector_not_found', `Nothing matches ${selector}.`, hint, { selector, lost: target });
}

export function hindered(
  ctx: FlowContext,
  target: ElementTarget,
  report: ElementReport,
  obstacle: ElementObstacle,
  use: ElementUse,
) {
  const selector = ctx.quote(describeTarget(target), 200);
  const isUnusable = obstacle.kind === 'disabled' || obstacle.kind === 'unfit';
  const verb = isUnusable || (obstacle.kind === 'covered' && use !== 'see') ? 'cannot be used' : 'is not visible';
  const summary = `${selector} ${verb}: ${ctx.quote(obstacle.reason)}.`;
  const more = { selector, domSnippet: ctx.quote(report.excerpt, 140) };
  const type = isUnusable ? 'assertion_failed' : 'selector_not_visible';
  return { ...fails(type, summary, OBSTACLE_HINTS[obstacle.kind], more), animated: report.motion !== undefined };
}

/** The element that a person would take for the target, whether or not they can use it. */
export async function examineTarget(
  ctx: FlowContext,
  target: ElementTarget,
  options: ExamineOptions,
): Promise<Observation<LocatedElement>> {
  const isByText = Boolean(target.text) && describeTarget(target) === describeTarget({ text: target.text });
  const text = isByText && options.use !== 'see' ? target.text : undefined;
  const asked = await askAbout(ctx, target, 'examine', { ...options, text });
  if (!asked.ok) return asked;
  const { locator, answer } = asked.value;
  if (!answer.chosen) return notFound(ctx, target);
  return { ok: true, value: { locator: locator.nth(answer.chosen.index), report: answer.chosen } };
}

/** Holds once a person could put the target to that use. */
export async function findElement(
  ctx: FlowContext,
  target: ElementTarget,
  options: ExamineOptions,
): Promise<Observation<LocatedElement>> {
  const seen = await examineTarget(ctx, target, options);
  const obstacle = seen.ok && seen.value.report.obstacle;
  return seen.ok && obstacle ? hindered(ctx, target, seen.value.report, obstacle, options.use) : seen;
}
