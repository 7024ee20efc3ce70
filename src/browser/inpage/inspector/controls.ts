import { handleOf } from './naming.ts';
import { textLines } from './rendered-text.ts';
import { lineage } from './tree.ts';

/** The field that an element stands for: itself, its label's control, or the only one inside it. */
export function fieldOf(element: Element): Element {
  if (element.matches('input, textarea, select, button') || (element as HTMLElement).isContentEditable) return element;
  const labelled = element.closest('label')?.control;
  const inner = (element.shadowRoot ?? element).querySelectorAll('input, textarea, select, [contenteditable=true]');
  const speaksForItself = element.hasAttribute('aria-checked');
  return speaksForItself ? element : (labelled ?? (inner.length === 1 ? inner[0] : undefined) ?? element);
}

export function whyDisabled(element: Element): string | undefined {
  const own = element.closest('label')?.control ?? element;
  const culprit = lineage(own).find((one) => one.matches(':disabled:not(fieldset), [aria-disabled=true]'));
  if (!culprit) return undefined;
  const fieldset = culprit.hasAttribute('disabled') ? null : culprit.closest('fieldset[disabled]');
  if (fieldset) return `it is inside the disabled ${handleOf(fieldset)}`;
  return culprit.matches(':disabled') ? 'it is disabled' : 'it is disabled (aria-disabled)';
}

export function checkedState(field: Element): boolean | undefined {
  if (field instanceof HTMLInputElement && /^(?:checkbox|radio)$/.test(field.type)) return field.checked;
  const state = field.getAttribute('aria-checked') ?? field.getAttribute('aria-pressed');
  return state === null ? undefined : state === 'true';
}

/** The field's value and, for a `<select>`, the chosen labels too. */
export function valuesOf(field: Element): string[] | undefined {
  if (field instanceof HTMLSelectElement) {
    return [field.value, ...[...field.selectedOptions].flatMap(({ value, label }) => [value, label])];
  }
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) return [field.value];
  if (field instanceof HTMLOutputElement) return [field.value];
  return field instanceof HTMLElement && field.isContentEditable ? [textLines(field).join('\n')] : undefined;
}

/** An input's type, `textarea`, `select` or `editable`; undefined for what is no field. */
export function fieldType(field: Element): string | undefined {
  if (field instanceof HTMLInputElement) return field.type;
  if (field.matches('textarea, select')) return field.localName;
  return (field as HTMLElement).isContentEditable ? 'editable' : undefined;
}

/** Playwright's own way to select would load its helpers into the page's world too, at 40 ms a page. */
export function selectContent(field: Element): Element {
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) field.select();
  else {
    (field as HTMLElement).focus();
    getSelection()?.selectAllChildren(field);
  }
  return field;
}
