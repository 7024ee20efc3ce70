import { z } from 'zod';
import { LIMITS } from './limits.ts';
import { describeTarget, hasTarget, NEEDS_TARGET, nonEmpty, targetFields, targetSchema } from './target.ts';

export const milliseconds = z.number().positive().max(3_600_000);
export const fileSafeName = z.string().regex(/^[A-Za-z0-9_-]+$/, 'may hold only letters, digits, "_" and "-"');
export const dialogAnswer = z.enum(['accept', 'dismiss']);

export const commonStepFields = {
  description: z.string().optional().describe('A note for readers.'),
  timeout: milliseconds.optional().describe('How long to wait, in ms. A timeout written here is waited in full.'),
  optional: z.boolean().optional().describe('If the step fails, skip it and list it in `skipped_optional_steps`.'),
  dialog: dialogAnswer.optional().describe('How to answer an alert, confirm or prompt that this step opens.'),
  promptText: z.string().optional().describe('What to enter in a prompt that this step opens; it accepts the prompt.'),
};

const valueFields = (about: string) => ({
  value: z.string().optional().describe(about),
  url: z.string().optional().describe('Another name for `value`.'),
});

const step = <Action extends string, Shape extends z.ZodRawShape>(action: Action, about: string, shape: Shape) =>
  z.object({ action: z.literal(action), ...shape, ...commonStepFields }).describe(about);

const elementStep = <Action extends string, Shape extends z.ZodRawShape>(action: Action, about: string, shape: Shape) =>
  step(action, about, { ...targetFields, ...shape }).refine((one) => hasTarget(one as object), NEEDS_TARGET);

const inlineFile = z.object({
  name: nonEmpty.describe('The file name that the page sees.'),
  content: z.string().max(LIMITS.uploadBytes.value).describe('The content of the file.'),
  mimeType: nonEmpty.optional().describe('The media type; `application/octet-stream` by default.'),
  encoding: z.enum(['utf8', 'base64']).optional().describe('How `content` is written; `utf8` by default.'),
});

export const stepSchema = z.discriminatedUnion('action', [
  step('navigate', 'Open an address.', {
    url: z.string().optional().describe('The address, resolved against `baseUrl` like a link.'),
    value: z.string().optional().describe('Another name for `url`.'),
    waitUntil: z
      .enum(['load', 'domcontentloaded', 'networkidle', 'commit'])
      .optional()
      .describe('A load event that must be reached.'),
  }).refine((one) => (one.url ?? one.value) !== undefined, 'needs "url"'),
  elementStep('click', 'Click an element.', {}),
  elementStep('double_click', 'Double-click an element.', {}),
  elementStep('right_click', 'Click an element with the right button.', {}),
  elementStep('hover', 'Move the pointer onto an element.', {}),
  elementStep('check', 'Tick a checkbox or radio button.', {}),
  elementStep('uncheck', 'Clear a checkbox.', {}),
  elementStep('type', "Replace a field's content, key by key.", valueFields('The text; empty clears the field.')),
  step('press', 'Press a key, in the target if there is one.', {
    ...targetFields,
    key: nonEmpty.optional().describe('A key or combination, such as `Enter` or `Control+a`.'),
    value: nonEmpty.optional().describe('Another name for `key`.'),
  }).refine((one) => one.key ?? one.value, 'needs "key"'),
  elementStep('select_option', 'Choose an option of a `<select>`.', valueFields("The option's value or label.")).refine(
    (one) => (one.value ?? one.url) !== undefined,
    'needs "value"',
  ),
  elementStep('upload_file', 'Give a file to a file input, hidden or not, or to the button that opens one.', {
    file: z.union([nonEmpty, inlineFile]).describe('A path from the project folder, or the file itself.'),
  }),
  elementStep('drag', 'Drag an element onto another.', {
    to: z
      .union([nonEmpty, targetSchema.refine(hasTarget, NEEDS_TARGET)])
      .describe('Where to drop it: a selector or a target.'),
  }),
  step(
    'follow_mail',
    "Open the link in the app's newest mail or, with a target, type its code there. Looksee must have started the app.",
    targetFields,
  ),
  elementStep('wait_for_selector', 'Wait until an element is visible.', {}),
  step('wait_for_url', 'Wait until the address holds some text.', valueFields('A case-sensitive substring.')).refine(
    (one) => one.value ?? one.url,
    'needs "value"',
  ),
  step('wait_for_network_idle', 'Wait until no request has been open for 500 ms.', {}),
  step(
    'switch_tab',
    'Continue in another tab or pop-up. When that closes, the flow returns to the one before.',
    valueFields("Text in the tab's address or title; without it, the newest other tab."),
  ),
  step('close_tab', 'Close the current tab and return to the one before.', {}),
  step('screenshot', 'Store a screenshot with the run, once the page is at rest.', {
    name: nonEmpty.max(80).describe('The name of the screenshot.'),
    fullPage: z.boolean().optional().describe('Capture the whole page, not only the viewport.'),
  }),
]);

export type Step = z.infer<typeof stepSchema>;
export type Action = Step['action'];
export type StepOf<Name extends Action> = Extract<Step, { action: Name }>;

export function stepValue(step: { value?: string; url?: string }): string {
  return step.value ?? step.url ?? '';
}

/** What a step acts on. It leaves out typed text, which may be secret. */
export function describeStepTarget(step: Step): string {
  switch (step.action) {
    case 'navigate':
      return step.url ?? stepValue(step);
    case 'wait_for_url':
    case 'switch_tab':
      return stepValue(step);
    case 'screenshot':
      return step.name;
    case 'follow_mail':
      return hasTarget(step) ? describeTarget(step) : '';
    case 'wait_for_network_idle':
    case 'close_tab':
      return '';
    default:
      return describeTarget(step);
  }
}
