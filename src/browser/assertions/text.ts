import type { Frame } from 'playwright-core';
import type { AssertionOf } from '../../core/assertions.ts';
import { describeTarget, hasTarget } from '../../core/target.ts';
import { likeness } from '../../core/text.ts';
import { fails, type Observation, OK } from '../failure.ts';
import type { FlowContext } from '../flow/flow-context.ts';
import type { TextReport } from '../inpage/inspector/find-text.ts';
import { inspectorSelector } from '../inspect/ask.ts';
import { askAbout, notFound } from '../inspect/locate.ts';
import { untraced } from '../playwright.ts';
import type { AssertionHandler } from './handler.ts';

type TextAssertion = AssertionOf<'text_visible' | 'text_absent'>;

async function isShown(ctx: FlowContext, frame: Frame): Promise<boolean> {
  const parent = frame.parentFrame();
  if (!parent) return true;
  await using element = await untraced(ctx.page, () => frame.frameElement());
  const marked = await untraced(ctx.page, () => element.$(inspectorSelector('seen')));
  await marked?.dispose();
  return marked !== null && (await isShown(ctx, parent));
}

/** A person reads what a frame shows as part of the page. */
async function findInFrames(ctx: FlowContext, value: string): Promise<TextReport | undefined> {
  for (const frame of ctx.page.frames().filter((one) => one.parentFrame() && one.url())) {
    try {
      const query = { frame, about: frame.locator('body'), options: { value }, timeoutMs: 1000 };
      const report = await ctx.ask('findText', query);
      if (report.readable && (await isShown(ctx, frame))) return report;
    } catch {
      // A frame that has gone, or does not answer, shows nothing.
    }
  }
  return undefined;
}

async function findText(assertion: TextAssertion, ctx: FlowContext): Promise<Observation<TextReport>> {
  const asked = await askAbout(ctx, assertion, 'findText', { value: assertion.value });
  if (!asked.ok) return asked;
  const { answer } = asked.value;
  const isWholePage = !hasTarget(assertion) && !assertion.frame;
  const framed = isWholePage && !answer.readable ? await findInFrames(ctx, assertion.value) : undefined;
  return { ok: true, value: framed ?? answer };
}

/** What stands where the text was expected: all of it if it is short, else the nearest line. */
function shownInstead(ctx: FlowContext, lines: string[], sought: string): string {
  if (lines.length === 0) return 'shows no text';
  const whole = lines.join(' | ');
  if (whole.length <= 160) return `reads "${ctx.quote(whole)}"`;
  const scored = lines.slice(0, 2000).map((line) => ({ line, score: likeness(line.slice(0, 200), sought) }));
  const best = scored.reduce((one, other) => (other.score > one.score ? other : one));
  return best.score >= 0.4 ? `has "${ctx.quote(best.line)}"` : `begins "${ctx.quote(whole, 120)}"`;
}

export const textVisible: AssertionHandler<'text_visible'> = async (assertion, ctx) => {
  const found = await findText(assertion, ctx);
  if (!found.ok) return found;
  const { readable, kind = 'plain', obstacle, animated, scopes, lines = [] } = found.value;
  if (readable) return { ok: true, value: { kind, text: assertion.value } };

  const selector = describeTarget(assertion) || undefined;
  const sought = `"${ctx.quote(assertion.value)}"`;
  if (selector && scopes === 0) {
    const { failure } = notFound(ctx, assertion);
    return {
      ok: false,
      failure: { ...failure, type: 'text_mismatch', summary: `${sought} is missing. ${failure.summary}` },
    };
  }
  if (obstacle) {
    const summary = `${sought} is in the page but not visible: ${ctx.quote(obstacle.reason)}.`;
    const hint = 'Make the app show it, or add the step that reveals it.';
    return { ...fails('text_mismatch', summary, hint, { selector }), animated };
  }
  const summary = `${sought} is missing; ${selector ?? 'the page'} ${shownInstead(ctx, lines, assertion.value)}.`;
  return fails('text_mismatch', summary, 'Fix the app, or the expected text if the change was meant.', { selector });
};

export const textAbsent: AssertionHandler<'text_absent'> = async (assertion, ctx) => {
  const found = await findText(assertion, ctx);
  if (!found.ok) return found;
  if (!found.value.readable) return OK;
  const summary = `"${ctx.quote(assertion.value)}" is still visible.`;
  return fails('text_mismatch', summary, 'Fix what shows it.', { selector: describeTarget(assertion) || undefined });
};
