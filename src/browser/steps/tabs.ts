import type { Page } from 'playwright-core';
import { stepValue } from '../../core/steps.ts';
import { fails, StepFailed } from '../failure.ts';
import type { FlowContext } from '../scene.ts';
import { waitUntil } from '../wait.ts';
import type { StepHandler } from './handler.ts';

async function isCalled(scene: FlowContext, tab: Page, wanted: string): Promise<boolean> {
  if (tab.url().includes(wanted)) return true;
  const title = await scene.ask('title', { frame: tab.mainFrame() }).catch(() => '');
  return title.toLowerCase().includes(wanted.toLowerCase());
}

export const switchTab: StepHandler<'switch_tab'> = async (step, scene) => {
  const wanted = stepValue(step);
  const tab = await waitUntil(scene, step, async () => {
    const others = scene.session.context.pages().filter((one) => one !== scene.page);
    for (const one of [...others.toReversed(), ...(wanted ? [scene.page] : [])]) {
      if (await isCalled(scene, one, wanted)) return { holds: true, value: one };
    }
    const open = others.map((one) => scene.shortUrl(one.url())).join(', ');
    const summary = open ? `No tab matches "${wanted}"; the others show ${open}.` : 'No other tab or pop-up opened.';
    return fails('assertion_failed', summary, 'Check that the step before opens that tab.');
  });
  scene.session.switchTo(tab);
  await tab.bringToFront();
  return {};
};

export const closeTab: StepHandler<'close_tab'> = async (_, scene) => {
  if (scene.session.context.pages().length < 2) {
    throw new StepFailed({ type: 'assertion_failed', summary: 'Only one tab is open.', hint: 'Remove the step.' });
  }
  await scene.session.coverage?.collect();
  await scene.page.close();
  return {};
};
