import { setTimeout as sleep } from 'node:timers/promises';
import { DefectError } from '../../core/defect.ts';
import { codeInMail, routeInMail } from '../../core/mail.ts';
import { hasTarget } from '../../core/target.ts';
import { StepFailed } from '../failure.ts';
import type { StepHandler } from './handler.ts';
import { type } from './keyboard.ts';
import { openPage } from './navigate.ts';

const POLL_MS = 50;

export const followMail: StepHandler<'follow_mail'> = async (step, ctx, index) => {
  const { readMail, baseUrl, signal } = ctx.shared;
  if (!readMail) {
    const hint = 'Let Looksee start the app, or leave the step out.';
    throw new DefectError('unsupported', 'Looksee catches only the mail of an app that it has started.', hint);
  }
  const isCode = hasTarget(step);
  const sought = () =>
    readMail(ctx.session.openedAt)
      .map(isCode ? codeInMail : routeInMail)
      .findLast(Boolean);
  while (!sought() && ctx.remainingMs() > 0) await sleep(POLL_MS, undefined, { signal });
  const value = sought();
  if (!value) {
    const summary = `The app sent no mail with a ${isCode ? 'code' : 'link'}.`;
    throw new StepFailed({ type: 'timeout', summary, hint: 'Check that it sends by SMTP, and what it logged.' });
  }
  ctx.deadline = Date.now() + ctx.flow.timeoutMs;
  if (isCode) return type({ ...step, action: 'type', value }, ctx, index);
  await openPage(ctx, new URL(baseUrl).origin + value);
  return {};
};
