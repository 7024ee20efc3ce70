import type { Action, Step } from '../../core/steps.ts';
import { fileSafe } from '../../core/text.ts';
import { takeScreenshot } from '../capture/screenshot.ts';
import type { FlowContext } from '../flow/flow-context.ts';
import type { Pause } from '../waiting/wait.ts';
import { selectOption, uploadFile } from './choices.ts';
import type { StepEffect, StepHandler } from './handler.ts';
import { press, type } from './keyboard.ts';
import { followMail } from './mail.ts';
import { navigate } from './navigate.ts';
import { click, doubleClick, drag, hover, rightClick, setChecked } from './pointer.ts';
import { closeTab, switchTab } from './tabs.ts';
import { waitForNetworkIdle, waitForSelector, waitForUrl } from './waits.ts';

const screenshot: StepHandler<'screenshot'> = async ({ name, fullPage }, ctx, index) => ({
  screenshot: await takeScreenshot(ctx, `${index + 1}-${fileSafe(ctx.quote(name))}`, { fullPage }),
});

/** Each action's handler, and the pause before it. A step that only waits has none, or it could miss a message. */
const STEPS: { [Name in Action]: { handler: StepHandler<Name>; pause?: Pause } } = {
  navigate: { handler: navigate, pause: 'leave' },
  click: { handler: click, pause: 'input' },
  double_click: { handler: doubleClick, pause: 'input' },
  right_click: { handler: rightClick, pause: 'input' },
  hover: { handler: hover, pause: 'input' },
  check: { handler: setChecked(true), pause: 'input' },
  uncheck: { handler: setChecked(false), pause: 'input' },
  type: { handler: type, pause: 'input' },
  press: { handler: press, pause: 'input' },
  select_option: { handler: selectOption, pause: 'input' },
  upload_file: { handler: uploadFile, pause: 'input' },
  drag: { handler: drag, pause: 'input' },
  follow_mail: { handler: followMail, pause: 'leave' },
  close_tab: { handler: closeTab, pause: 'leave' },
  screenshot: { handler: screenshot, pause: 'picture' },
  switch_tab: { handler: switchTab },
  wait_for_selector: { handler: waitForSelector },
  wait_for_url: { handler: waitForUrl },
  wait_for_network_idle: { handler: waitForNetworkIdle },
};

/** Whether the step does something to the app, rather than wait or look. */
export function isInput({ action }: Step): boolean {
  const { pause } = STEPS[action];
  return pause === 'input' || pause === 'leave';
}

export function pauseBefore(step: Step, previous: Step | undefined): Pause | undefined {
  const { pause } = STEPS[step.action];
  // Typing is often answered after a delay, as in a search, and the next input is aimed at that answer.
  return pause === 'input' && previous?.action === 'type' && step.action !== 'type' ? 'typing' : pause;
}

export function runStep(step: Step, ctx: FlowContext, index: number): Promise<StepEffect> {
  return (STEPS[step.action].handler as StepHandler<Action>)(step, ctx, index);
}
