import type { Control, FieldRules } from '../../../core/control.ts';
import { hasRandomId, withoutRandomIds } from '../../../core/random-ids.ts';
import { checkedState } from './controls.ts';
import { squeeze } from './tree.ts';

export const FIELDS =
  'input:not([type=hidden], [type=submit], [type=button], [type=reset], [type=image]), textarea, select, [contenteditable]:not([contenteditable=false]), [role=checkbox]';
const LIMITING = ['pattern', 'min', 'max', 'minlength', 'maxlength', 'accept'];
const RULES = [...LIMITING, 'placeholder', 'autocomplete'];

function isBlank(field: HTMLInputElement): boolean {
  if (field.type === 'radio') {
    const group = [...document.getElementsByName(field.name)] as HTMLInputElement[];
    return (group[0] ?? field) === field && !group.some(({ checked }) => checked);
  }
  return field.matches('[type=checkbox], [role=checkbox]') ? !checkedState(field) : !(field.value ?? field.textContent);
}

function rulesOf(field: Element): FieldRules {
  const given = RULES.flatMap((name) => (field.getAttribute(name) ? [[name, field.getAttribute(name)]] : []));
  return {
    ...Object.fromEntries(given),
    key: `${field.getAttribute('name') ?? ''} ${field.id}`.trim(),
    isRequired: field.matches('[required], [aria-required=true]'),
  };
}

function complaintOf(field: HTMLInputElement): string | undefined {
  if (field.matches(':user-invalid')) return `${field.validationMessage} ${field.title}`.trim();
  if (!field.matches('[aria-invalid=true]')) return undefined;
  const ids = (field.getAttribute('aria-errormessage') ?? field.getAttribute('aria-describedby') ?? '').split(' ');
  return squeeze(ids.map((id) => document.getElementById(id)?.textContent ?? '').join(' ')) || 'It is invalid.';
}

function choicesOf(field: Element): Pick<Control, 'values' | 'labels'> {
  if (!(field instanceof HTMLSelectElement)) return {};
  const others = [...field.options].filter(({ selected, disabled, value }) => value && !selected && !disabled);
  const few = others.slice(0, 4);
  // The other side's row has another id.
  const values = few.map(({ value, label }) => (hasRandomId(value) && squeeze(label)) || value);
  return { values, labels: few.map(({ label }) => squeeze(label)) };
}

/** What an element is to its form, if it is a field or the button that sends it. */
export function formFacts(
  element: Element,
): Pick<Control, 'isBlank' | 'rules' | 'complaint' | 'values' | 'labels' | 'sendsTo'> {
  const field = element as HTMLInputElement;
  if (field.form && /^(?:submit|image)$/.test(field.type)) {
    const action = field.getAttribute('formaction') ?? field.form.getAttribute('action') ?? '';
    return { sendsTo: URL.canParse(action, location.href) ? new URL(action, location.href).pathname : '' };
  }
  if (!element.matches(FIELDS)) return {};
  return { isBlank: isBlank(field), rules: rulesOf(field), complaint: complaintOf(field), ...choicesOf(field) };
}

/** Frameworks number the names that they make up, by a field's place. */
const MADE_UP = /[:«]\w+[:»]|_r_\w+_|\d+/gi;

/** What a field or button decides about the sending of its form, which no screen shows. */
export function sendingRulesOf(element: Element): string | undefined {
  const { form, type, name } = element as HTMLInputElement;
  const sent = form && name && `name=${withoutRandomIds(name).replace(MADE_UP, '#')}`;
  if (form && /^(?:submit|image)$/.test(type)) {
    const given = (key: string) => (element.getAttribute(`form${key}`) ?? form.getAttribute(key))?.toLowerCase();
    const isMultipart = given('enctype') === 'multipart/form-data';
    return [sent, `method=${given('method') ?? 'get'}`, isMultipart && 'multipart'].filter(Boolean).join('; ');
  }
  if (!element.matches(FIELDS)) return undefined;
  const limits = LIMITING.filter((key) => element.hasAttribute(key)).map(
    (key) => `${key}=${element.getAttribute(key)}`,
  );
  const flags = ['required', 'readonly', 'multiple'].filter((key) => element.hasAttribute(key));
  return [sent, type && `type=${type}`, ...limits, ...flags].filter(Boolean).join('; ');
}
