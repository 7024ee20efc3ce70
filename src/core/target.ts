import { z } from 'zod';

export const nonEmpty = z.string().min(1, 'must not be empty');

/** The ways to point at an element, in order of precedence. */
export const targetFields = {
  testId: nonEmpty.optional().describe('The `data-testid` of the element.'),
  selector: nonEmpty.optional().describe('A Playwright selector, or an alias from `selectors`.'),
  role: nonEmpty.optional().describe('An ARIA role, such as `button`; narrow it with `name`.'),
  name: nonEmpty.optional().describe('With `role`: the accessible name, whole or its first words, in any case.'),
  label: nonEmpty.optional().describe('The label of a form field, whole or its first words, in any case.'),
  text: nonEmpty.optional().describe('Text in the element: a substring, in any case.'),
  frame: nonEmpty.optional().describe('A selector for the iframe that holds the element.'),
};

export const targetSchema = z.object(targetFields);
export type ElementTarget = z.infer<typeof targetSchema>;

export const NEEDS_TARGET = 'needs a target: "selector", "testId", "role" with "name", "label" or "text"';

export function hasTarget(target: ElementTarget): boolean {
  return Boolean(target.testId ?? target.selector ?? target.role ?? target.label ?? target.text);
}

/** The target as one string, the way results show it. */
export function describeTarget({ testId, selector, role, name, label, text }: ElementTarget): string {
  if (testId) return `[data-testid=${JSON.stringify(testId)}]`;
  if (selector) return selector;
  if (role) return name ? `role=${role}[name=${JSON.stringify(name)}]` : `role=${role}`;
  if (label) return `label=${JSON.stringify(label)}`;
  return text ? `text=${text}` : '';
}
