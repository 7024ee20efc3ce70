import { z } from 'zod';
import { milliseconds } from './steps.ts';
import { hasTarget, NEEDS_TARGET, nonEmpty, targetFields } from './target.ts';

export const commonAssertionFields = {
  description: z.string().optional().describe('A note for readers.'),
  timeout: milliseconds.optional().describe('How long to wait, in ms. A timeout written here is waited in full.'),
};

const assertion = <Type extends string, Shape extends z.ZodRawShape>(type: Type, about: string, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape, ...commonAssertionFields }).describe(about);

const elementAssertion = <Type extends string, Shape extends z.ZodRawShape>(type: Type, about: string, shape: Shape) =>
  assertion(type, about, { ...targetFields, ...shape }).refine((one) => hasTarget(one as object), NEEDS_TARGET);

const sought = (about: string) => z.string().regex(/\S/, 'must not be empty').describe(about);

const pattern = nonEmpty.superRefine((source, context) => {
  try {
    new RegExp(source);
  } catch (error) {
    context.addIssue({ code: 'custom', message: `is not a valid regular expression (${(error as Error).message})` });
  }
});

const textFields = {
  value: sought('The text: a substring, in any case, with white space collapsed.'),
  ...targetFields,
};

export const assertionSchema = z.discriminatedUnion('type', [
  assertion('page_loaded', 'The page is not blank, and is no error page of the browser, server or framework.', {}),
  elementAssertion('selector_visible', 'A person can see some match of the target.', {}),
  elementAssertion('selector_absent', 'A person can see no match of the target.', {}),
  elementAssertion('selector_count', 'The target has exactly this many matches, hidden ones included.', {
    count: z.number().int().min(0).describe('The number of matches.'),
  }),
  elementAssertion('selector_enabled', 'The target is visible and enabled.', {}),
  elementAssertion('selector_disabled', 'The target is visible and disabled.', {}),
  elementAssertion('selector_checked', 'The target is ticked.', {
    checked: z.boolean().optional().describe('`false` asserts that it is not.'),
  }),
  elementAssertion('selector_value', 'The field holds exactly this value.', {
    value: z.string().describe("The value; for a `<select>`, the chosen option's value or label."),
  }),
  elementAssertion('selector_attribute', 'The target has an attribute.', {
    attribute: nonEmpty.describe('The name of the attribute.'),
    value: z.string().optional().describe('Its exact value; without this, any value will do.'),
  }),
  assertion('text_visible', 'A person can read the text, within the target if there is one.', textFields),
  assertion('text_absent', 'A person cannot read the text, within the target if there is one.', textFields),
  assertion('title_contains', 'The title holds some text.', { value: sought('A substring, in any case.') }),
  assertion('url_contains', 'The address holds some text.', { value: sought('A case-sensitive substring.') }),
  assertion('no_console_errors', 'The flow met no console error, uncaught exception or unhandled rejection.', {
    exclude: z.array(pattern).optional().describe('Case-sensitive regular expressions for messages to ignore.'),
  }),
  assertion('network_request_success', 'The flow made a matching request, and every matching request succeeded.', {
    value: sought("A case-sensitive substring of the request's address."),
    acceptStatuses: z
      .array(z.number().int().min(100).max(599))
      .optional()
      .describe('The statuses that count as success, in place of 200 to 399.'),
  }),
  assertion(
    'no_failed_requests',
    'No request of the flow was dropped, refused by the browser, or answered with 400 or above.',
    {
      exclude: z.array(pattern).optional().describe('Case-sensitive regular expressions for addresses to ignore.'),
    },
  ),
  assertion('no_accessibility_violations', 'axe-core finds no violation in the page.', {
    selector: nonEmpty.optional().describe('A CSS selector or alias for the part to check.'),
    impact: z
      .enum(['minor', 'moderate', 'serious', 'critical'])
      .optional()
      .describe('The lowest impact that fails; `minor` by default.'),
    tags: z.array(nonEmpty).min(1).optional().describe('The axe-core tags to run; WCAG 2.2 A and AA by default.'),
    exclude: z.array(nonEmpty).optional().describe('The ids of rules to ignore.'),
  }),
  assertion('file_downloaded', 'The flow downloaded a file, which is stored with the run.', {
    value: nonEmpty.optional().describe('A substring of the file name.'),
    contains: nonEmpty.optional().describe('Text that the file must hold.'),
  }),
]);

export type Assertion = z.infer<typeof assertionSchema>;
export type AssertionType = Assertion['type'];
export type AssertionOf<Type extends AssertionType> = Extract<Assertion, { type: Type }>;

/** What a run checks when nothing in it asserts anything. */
export const DEFAULT_ASSERTIONS: Assertion[] = [{ type: 'page_loaded' }, { type: 'no_console_errors' }];
