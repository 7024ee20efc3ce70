import type { Frame } from 'playwright-core';
import type { AssertionOf } from '../../core/assertions.ts';
import { describeTarget, hasTarget } from '../../core/target.ts';
import { likeness } from '../../core/text.ts';
import { inspectorSelector } from '../ask.ts';
import { fails, HOLDS, type Observation } from '../failure.ts';
import type { TextReport } from '../inpage/inspector/find-text.ts';
import { askAbout, notFound } from '../locate.ts';
import { untraced } from '../playwright.ts';
import type { FlowContext } from '../scene.ts';
import type { AssertionHandler } from './handler.ts';

type TextAssertion = AssertionOf<'text_visible' | 'text_absent'>;

async function isShown(scene: FlowContext, frame: Frame): Promise<boolean> {
  const parent = frame.parentFrame();
  if (!parent) return true;
  await using element = await untraced(scene.page, () => frame.frameElement());
  const marked = await untraced(scene.page, () => element.$(inspectorSelector('seen')));
  await marked?.dispose();
  return marked !== null && (await isShown(scene, parent));
}

/** A person reads what a frame shows as part of the page. */
async function findInFrames(scene: FlowContext, value: string): Promise<TextReport | undefined> {
  for (const frame of scene.page.frames().filter((one) => one.parentFrame() && one.url())) {
    try {
      const inquiry = { frame, about: frame.locator('body'), options: { value }, timeoutMs: 1000 };
      const report = await scene.ask('findText', inquiry);
      if (report.readable && (await isShown(scene, frame))) return report;
    } catch {
      // A frame that has gone, or does not answer, shows nothing.
    }
  }
  return undefined;
}

async function findText(assertion: TextAssertion, scene: FlowContext): Promise<Observation<TextReport>> {
  const asked = await askAbout(scene, assertion, 'findText', { value: assertion.value });
  if (!asked.holds) return asked;
  const { answer } = asked.value;
  const isWholePage = !hasTarget(assertion) && !assertion.frame;
  const framed = isWholePage && !answer.readable ? await findInFrames(scene, assertion.value) : undefined;
  return { holds: true, value: framed ?? answer };
}

/** What stands where the text was expected: all of it if it is short, else the nearest line. */
function shownInstead(scene: FlowContext, lines: string[], sought: string): string {
  if (lines.length === 0) return 'shows no text';
  const whole = lines.join(' | ');
  if (whole.length <= 160) return `reads "${scene.quote(whole)}"`;
  const scored = lines.slice(0, 2000).map((line) => ({ line, score: likeness(line.slice(0, 200), sought) }));
  const best = scored.reduce((one, other) => (other.score > one.score ? other : one));
  return best.score >= 0.4 ? `has "${scene.quote(best.line)}"` : `begins "${scene.quote(whole, 120)}"`;
}

export const textVisible: AssertionHandler<'text_visible'> = async (assertion, scene) => {
  const found = await findText(assertion, scene);
  if (!found.holds) return found;
  const { readable, kind = 'plain', obstacle, animated, scopes, lines = [] } = found.value;
  if (readable) return { holds: true, value: { kind, text: assertion.value } };

  const selector = describeTarget(assertion) || undefined;
  const sought = `"${scene.quote(assertion.value)}"`;
  if (selector && scopes === 0) {
    const { failure } = notFound(scene, assertion);
    return {
      holds: false,
      failure: { ...failure, type: 'text_mismatch', summary: `${sought} is missing. ${failure.summary}` },
    };
  }
  if (obstacle) {
    const summary = `${sought} is in the page but not visible: ${scene.quote(obstacle.reason)}.`;
    const hint = 'Make the app show it, or add the step that reveals it.';
    return { ...fails('text_mismatch', summary, hint, { selector }), animated };
  }
  const summary = `${sought} is missing; ${selector ?? 'the page'} ${shownInstead(scene, lines, assertion.value)}.`;
  return fails('text_mismatch', summary, 'Fix the app, or the expected text if the change was meant.', { selector });
};

export const textAbsent: AssertionHandler<'text_absent'> = async (assertion, scene) => {
  const found = await findText(assertion, scene);
  if (!found.holds) return found;
  if (!found.value.readable) return HOLDS;
  const summary = `"${scene.quote(assertion.value)}" is still visible.`;
  return fails('text_mismatch', summary, 'Fix what shows it.', { selector: describeTarget(assertion) || undefined });
};
