import { DefectError } from '../../core/defect.ts';
import { type StepOf, stepValue } from '../../core/steps.ts';
import { describeTarget } from '../../core/target.ts';
import { exists } from '../../host/files.ts';
import { inspectorSelector } from '../ask.ts';
import { fails, HOLDS } from '../failure.ts';
import type { ElementReport } from '../inpage/inspector/examine.ts';
import { hindered } from '../locate.ts';
import { waitUntil } from '../wait.ts';
import { perform, reach } from './act.ts';
import type { StepHandler } from './handler.ts';
import { click } from './pointer.ts';

function optionIndex({ options = [] }: ElementReport, wanted: string): number {
  const byValue = options.findIndex(({ value }) => value === wanted);
  return byValue >= 0 ? byValue : options.findIndex(({ label }) => label.replace(/\s+/g, ' ').trim() === wanted.trim());
}

export const selectOption: StepHandler<'select_option'> = async (step, scene) => {
  const wanted = stepValue(step);
  const { locator, report } = await reach(scene, step, 'keys', ({ report }) => {
    if (!report.options)
      return hindered(scene, step, report, { kind: 'unfit', reason: 'it is not a <select>' }, 'keys');
    const option = report.options[optionIndex(report, wanted)];
    if (option && !option.disabled) return undefined;
    const selector = describeTarget(step);
    const offered = scene.quote(report.options.map(({ label }) => label).join(', '));
    const summary = option
      ? `The option "${wanted}" of ${selector} is disabled.`
      : `${selector} has no option "${wanted}"; it offers: ${offered || 'nothing'}.`;
    return fails('assertion_failed', summary, 'Choose an option that is offered, or fix the list.', { selector });
  });
  await perform(scene, step, 'keys', async () => {
    const field = locator.locator(inspectorSelector('field'));
    const timeout = scene.patienceMs();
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

export const uploadFile: StepHandler<'upload_file'> = async (step, scene) => {
  const payload = await payloadOf(step);
  const { locator, report } = await reach(scene, step, 'attach');
  const timeout = scene.patienceMs();
  if (report.fieldType === 'file') {
    const field = locator.locator(inspectorSelector('field'));
    await perform(scene, step, 'attach', () => field.setInputFiles(payload, { timeout }));
    return { element: report.fingerprint };
  }

  const opened = new AbortController();
  let attached: Promise<void> | undefined;
  scene.page.waitForEvent('filechooser', { timeout: 0, signal: opened.signal }).then(
    (chooser) => {
      attached = chooser.setFiles(payload, { timeout });
    },
    () => {},
  );
  try {
    await click(step, scene);
    const summary = `${describeTarget(step)} is no file input, and a click on it opens no file chooser.`;
    await waitUntil(scene, step, async () =>
      attached ? HOLDS : fails('assertion_failed', summary, 'Point the step at the <input type="file">.'),
    );
    await attached;
  } finally {
    opened.abort();
  }
  return { element: report.fingerprint };
};
