import { DefectError } from '../../core/defect.ts';
import { type StepOf, stepValue } from '../../core/steps.ts';
import { describeTarget } from '../../core/target.ts';
import { exists } from '../../host/files.ts';
import { fails, OK } from '../failure.ts';
import type { ElementReport } from '../inpage/inspector/examine.ts';
import { inspectorSelector } from '../inspect/ask.ts';
import { hindered } from '../inspect/locate.ts';
import { waitUntil } from '../waiting/wait.ts';
import { perform, reach } from './act.ts';
import type { StepHandler } from './handler.ts';
import { click } from './pointer.ts';

function optionIndex({ options = [] }: ElementReport, wanted: string): number {
  const byValue = options.findIndex(({ value }) => value === wanted);
  return byValue >= 0 ? byValue : options.findIndex(({ label }) => label.replace(/\s+/g, ' ').trim() === wanted.trim());
}

export const selectOption: StepHandler<'select_option'> = async (step, ctx) => {
  const wanted = stepValue(step);
  const { locator, report } = await reach(ctx, step, 'keys', ({ report }) => {
    if (!report.options) return hindered(ctx, step, report, { kind: 'unfit', reason: 'it is not a <select>' }, 'keys');
    const option = report.options[optionIndex(report, wanted)];
    if (option && !option.disabled) return undefined;
    const selector = describeTarget(step);
    const offered = ctx.quote(report.options.map(({ label }) => label).join(', '));
    const summary = option
      ? `The option "${wanted}" of ${selector} is disabled.`
      : `${selector} has no option "${wanted}"; it offers: ${offered || 'nothing'}.`;
    return fails('assertion_failed', summary, 'Choose an option that is offered, or fix the list.', { selector });
  });
  await perform(ctx, step, 'keys', async () => {
    const field = locator.locator(inspectorSelector('field'));
    const timeout = ctx.patienceMs();
    await field.focus({ timeout });
    await field.selectOption({ index: optionIndex(report, wanted) }, { force: true, timeout });
  });
  return { element: report.fingerprint };
};

async function payloadOf({ file }: StepOf<'upload_file'>) {
  if (typeof file !== 'string') {
    const { name, content, encoding, mimeType = 'application/octet-stream' } = file;
    return { name, mimeType, buffer: Buffer.from(content, encoding) };
  }
  if (await exists(file)) return file;
  const hint = 'Give its path from the project folder, or give the file inline.';
  throw new DefectError('config_validation_failed', `The file to upload, ${file}, does not exist.`, hint);
}

export const uploadFile: StepHandler<'upload_file'> = async (step, ctx) => {
  const payload = await payloadOf(step);
  const { locator, report } = await reach(ctx, step, 'attach');
  const timeout = ctx.patienceMs();
  if (report.fieldType === 'file') {
    const field = locator.locator(inspectorSelector('field'));
    await perform(ctx, step, 'attach', () => field.setInputFiles(payload, { timeout }));
    return { element: report.fingerprint };
  }

  const opened = new AbortController();
  let attached: Promise<void> | undefined;
  ctx.page.waitForEvent('filechooser', { timeout: 0, signal: opened.signal }).then(
    (chooser) => {
      attached = chooser.setFiles(payload, { timeout });
    },
    () => {},
  );
  try {
    await click(step, ctx);
    const summary = `${describeTarget(step)} is no file input, and a click on it opens no file chooser.`;
    await waitUntil(ctx, step, async () =>
      attached ? OK : fails('assertion_failed', summary, 'Point the step at the <input type="file">.'),
    );
    await attached;
  } finally {
    opened.abort();
  }
  return { element: report.fingerprint };
};
