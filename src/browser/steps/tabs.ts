import type { Page } from 'playwright-core';
import { stepValue } from '../../core/steps.ts';
import { fails, StepFailed } from '../failure.ts';
import type { FlowContext } from '../flow/flow-context.ts';
import { waitUntil } from '../waiting/wait.ts';
import type { StepHandler } from './handler.ts';

async function isCalled(ctx: FlowContext, tab: Page, wanted: string): Promise<boolean> {
  if (tab.url().includes(wanted)) return true;
  const title = await ctx.ask('title', { frame: tab.mainFrame() }).catch(() => '');
  return title.toLowerCase().includes(wanted.toLowerCase());
}

export const switchTab: StepHandler<'switch_tab'> = async (step, ctx) => {
  const wanted = stepValue(step);
  const tab = await waitUntil(ctx, step, async () => {
    const others = ctx.session.context.pages().filter((one) => one !== ctx.page);
    for (const one of [...others.toReversed(), ...(wanted ? [ctx.page] : [])]) {
      if (await isCalled(ctx, one, wanted)) return { ok: true, value: one };
    }
    const open = others.map((one) => ctx.shortUrl(one.url())).join(', ');
    const summary = open ? `No tab matches "${wanted}"; the others show ${open}.` : 'No other tab or pop-up opened.';
    return fails('assertion_failed', summary, 'Check that the step before opens that tab.');
  });
  ctx.session.switchTo(tab);
  await tab.bringToFront();
  return {};
};

export const closeTab: StepHandler<'close_tab'> = async (_, ctx) => {
  if (ctx.session.context.pages().length < 2) {
    throw new StepFailed({ type: 'assertion_failed', summary: 'Only one tab is open.', hint: 'Remove the step.' });
  }
  await ctx.session.coverage?.collect();
  await ctx.page.close();
  return {};
};
