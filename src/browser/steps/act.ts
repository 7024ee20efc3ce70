import type { ElementTarget } from '../../core/target.ts';
import { type Observation, StepFailed } from '../failure.ts';
import type { FlowContext } from '../flow/flow-context.ts';
import type { ElementUse } from '../inpage/inspector/examine.ts';
import { inspectorSelector } from '../inspect/ask.ts';
import { examineTarget, hindered, type LocatedElement } from '../inspect/locate.ts';
import { isTimeout } from '../playwright.ts';
import { waitUntil } from '../waiting/wait.ts';

export type TargetStep = ElementTarget & { timeout?: number };

/** Many controls are transparent until the pointer is over them, so a person tries that. */
async function pointAt({ locator }: LocatedElement, ctx: FlowContext): Promise<void> {
  const box = await locator.boundingBox({ timeout: ctx.patienceMs() });
  if (box) await ctx.page.mouse.move(box.x + box.width / 2, box.y + box.height / 2);
}

/** Waits until a person could put the step's target to that use, and `fits` has no objection. */
export function reach(
  ctx: FlowContext,
  step: TargetStep,
  use: ElementUse,
  fits: (found: LocatedElement) => Observation<unknown> | undefined = () => undefined,
): Promise<LocatedElement> {
  let pointed = false;
  return waitUntil(ctx, step, async () => {
    const seen = await examineTarget(ctx, step, { use });
    if (!seen.ok) return seen;
    const { report } = seen.value;
    if (!report.obstacle) {
      const objection = fits(seen.value);
      return objection && !objection.ok ? objection : seen;
    }
    if (report.obstacle.kind === 'transparent' && (use === 'click' || use === 'hover') && !pointed) {
      pointed = true;
      await pointAt(seen.value, ctx);
    }
    return hindered(ctx, step, report, report.obstacle, use);
  });
}

export function pointerTarget({ locator, report }: LocatedElement, ctx: FlowContext) {
  // Playwright spends frames waiting for an element to hold still. A pulsing button never does, and on a still page all do.
  const force = report.motion === 'endless' || (!report.motion && ctx.activity.isStill());
  return {
    locator: report.viaLabel ? locator.locator(inspectorSelector('label')) : locator,
    options: { position: report.position, force, timeout: ctx.patienceMs() },
  };
}

/** Runs an input. If Playwright gives up on it, the target is examined again to say why. */
export async function perform(
  ctx: FlowContext,
  step: TargetStep,
  use: ElementUse,
  input: () => Promise<unknown>,
): Promise<void> {
  const { page } = ctx;
  try {
    await input();
  } catch (error) {
    // The input made its own pop-up close.
    if (page.isClosed() && !ctx.page.isClosed()) return;
    if (!isTimeout(error)) throw error;
    await reach(ctx, step, use);
    throw new StepFailed({
      type: 'timeout',
      summary: 'The element never held still to take the input.',
      hint: 'Look for an element that keeps moving or keeps being replaced.',
    });
  }
}
