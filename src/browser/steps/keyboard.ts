import { DefectError } from '../../core/defect.ts';
import { TAKES_KEYS, TAKES_VALUE } from '../../core/field-types.ts';
import { stepValue } from '../../core/steps.ts';
import { describeTarget, hasTarget } from '../../core/target.ts';
import { StepFailed } from '../failure.ts';
import type { FlowContext } from '../flow/flow-context.ts';
import { inspectorSelector } from '../inspect/ask.ts';
import { hindered, type LocatedElement } from '../inspect/locate.ts';
import { isTimeout, untraced } from '../playwright.ts';
import { perform, reach } from './act.ts';
import type { StepHandler } from './handler.ts';

/** A person pastes anything longer; its end is still typed, for the key events. */
const MOST_KEYS = 200;

async function sendKeys(ctx: FlowContext, text: string, isMultiline: boolean): Promise<void> {
  const { keyboard } = ctx.page;
  const characters = [...text.replace(/\r\n?|\n/g, isMultiline ? '\n' : ' ')];
  const pasted = characters.length > MOST_KEYS ? characters.splice(0, characters.length - 1) : [];
  if (pasted.length) await keyboard.insertText(pasted.join(''));
  for (const [run] of characters.join('').matchAll(/[ -~\n]+|./gsu)) {
    if (/^[ -~\n]/.test(run)) await keyboard.type(run);
    else if (run < ' ') await keyboard.insertText(run);
    else {
      // Playwright sends no key events for a character that is not on a US keyboard.
      const protocol = await ctx.session.protocol();
      await protocol.send('Input.dispatchKeyEvent', { type: 'keyDown', key: run, text: run });
      await protocol.send('Input.dispatchKeyEvent', { type: 'keyUp', key: run });
    }
  }
}

export const type: StepHandler<'type'> = async (step, ctx, index) => {
  const value = stepValue(step);
  const unfit = ({ report }: LocatedElement, reason: string) =>
    hindered(ctx, step, report, { kind: 'unfit', reason }, 'keys');
  let found = await reach(ctx, step, 'keys', (one) => {
    const kind = one.report.fieldType ?? '';
    return TAKES_KEYS.test(kind) || TAKES_VALUE.test(kind) ? undefined : unfit(one, 'it is not a text field');
  });
  const { fieldType = '', fingerprint } = found.report;
  if (fieldType === 'password')
    for (const secret of ctx.flow.variablesByStep[index] ?? []) ctx.shared.secrets.add(secret);

  const field = () => found.locator.locator(inspectorSelector('field'));
  const timeout = ctx.patienceMs();
  if (found.report.readOnly) {
    // Some fields unlock when they get the focus, to keep autofill out.
    await field().focus({ timeout });
    found = await reach(ctx, step, 'keys', (one) => (one.report.readOnly ? unfit(one, 'it is read-only') : undefined));
  }
  await perform(ctx, step, 'keys', async () => {
    if (TAKES_VALUE.test(fieldType)) {
      return field()
        .fill(value, { timeout })
        .catch((error) => {
          if (isTimeout(error) || ctx.page.isClosed()) throw error;
          const summary = `The ${fieldType} field ${describeTarget(step)} does not take "${ctx.quote(value)}".`;
          throw new StepFailed({
            type: 'assertion_failed',
            summary,
            hint: 'Use its value format, such as 2030-01-31.',
          });
        });
    }
    await found.locator.locator(inspectorSelector('selected')).focus({ timeout });
    // Typed in pieces, a secret would be in the trace in pieces, where no redaction finds it.
    await untraced(ctx.page, () =>
      value ? sendKeys(ctx, value, /textarea|editable/.test(fieldType)) : ctx.page.keyboard.press('Delete'),
    );
  });
  return { element: fingerprint };
};

export const press: StepHandler<'press'> = async (step, ctx) => {
  const key = step.key ?? step.value ?? '';
  const found = hasTarget(step) ? await reach(ctx, step, 'keys') : undefined;
  await perform(ctx, step, 'keys', async () => {
    try {
      await (found ? found.locator.press(key, { timeout: ctx.patienceMs() }) : ctx.page.keyboard.press(key));
    } catch (error) {
      // A page that still takes a known key has refused this one's name.
      if (isTimeout(error) || ctx.page.isClosed()) throw error;
      await ctx.page.keyboard.press('Shift');
      const hint = 'Use a name such as Enter, Escape, ArrowDown or Control+a.';
      throw new DefectError('config_validation_failed', `There is no key "${key}".`, hint);
    }
  });
  return { element: found?.report.fingerprint };
};
