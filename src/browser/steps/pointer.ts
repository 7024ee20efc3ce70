import type { Locator } from 'playwright-core';
import { describeTarget } from '../../core/target.ts';
import { fails, OK } from '../failure.ts';
import type { FlowContext } from '../flow/flow-context.ts';
import { examineTarget, hindered } from '../inspect/locate.ts';
import { waitUntil } from '../waiting/wait.ts';
import { perform, pointerTarget, reach, type TargetStep } from './act.ts';
import type { StepEffect, StepHandler } from './handler.ts';

type PointerOptions = ReturnType<typeof pointerTarget>['options'];

function pointerStep(use: 'click' | 'hover', input: (locator: Locator, options: PointerOptions) => Promise<void>) {
  return async (step: TargetStep, ctx: FlowContext): Promise<StepEffect> => {
    const found = await reach(ctx, step, use);
    const { locator, options } = pointerTarget(found, ctx);
    await perform(ctx, step, use, () => input(locator, options));
    return { element: found.report.fingerprint };
  };
}

export const click = pointerStep('click', (locator, options) => locator.click(options));
export const doubleClick = pointerStep('click', (locator, options) => locator.dblclick(options));
export const rightClick = pointerStep('click', (locator, options) => locator.click({ ...options, button: 'right' }));
export const hover = pointerStep('hover', (locator, options) => locator.hover(options));

export function setChecked(wanted: boolean) {
  return async (step: TargetStep, ctx: FlowContext): Promise<StepEffect> => {
    const { report } = await reach(ctx, step, 'read', ({ report }) => {
      const obstacle = { kind: 'unfit', reason: 'it is not a checkbox or radio button' } as const;
      return report.checked === undefined ? hindered(ctx, step, report, obstacle, 'click') : undefined;
    });
    if (report.checked === wanted) return { element: report.fingerprint };
    const result = await click(step, ctx);
    await waitUntil(ctx, step, async () => {
      const seen = await examineTarget(ctx, step, { use: 'read' });
      // Ticking a box may take it out of its list, and then the target means another box or none.
      const isSameBox = seen.ok && seen.value.report.identity === report.identity;
      if (!isSameBox || seen.value.report.checked === wanted) return OK;
      const selector = describeTarget(step);
      const summary = `A click left ${selector} ${wanted ? 'unchecked' : 'checked'}.`;
      return fails('assertion_failed', summary, 'Look for a handler that undoes the change.', { selector });
    });
    return result;
  };
}

export const drag: StepHandler<'drag'> = async (step, ctx) => {
  const to = {
    frame: step.frame,
    timeout: step.timeout,
    ...(typeof step.to === 'string' ? { selector: step.to } : step.to),
  };
  const { mouse } = ctx.page;
  const result = await hover(step, ctx);
  const from = await (await reach(ctx, step, 'see')).locator.boundingBox();
  await mouse.down();
  try {
    // Drag libraries start only after a small move, and drop zones often appear only then.
    if (from) await mouse.move(from.x + from.width / 2 + 8, from.y + from.height / 2 + 8, { steps: 3 });
    const { locator } = await reach(ctx, to, 'see');
    await locator.scrollIntoViewIfNeeded({ timeout: ctx.patienceMs() });
    const box = await locator.boundingBox();
    if (box) await mouse.move(box.x + box.width / 2, box.y + box.height / 2, { steps: 8 });
  } finally {
    await mouse.up();
  }
  return result;
};
