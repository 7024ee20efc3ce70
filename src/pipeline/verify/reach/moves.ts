import type { Control } from '../../../core/control.ts';
import type { Step } from '../../../core/steps.ts';
import { clip } from '../../../core/text.ts';
import { addressMayWrite } from '../../../core/writes.ts';
import { NOT_A_PAGE } from '../plan/crawl.ts';
import { plausibleValue } from './values.ts';

/** One thing that a person does with a control, with the typing that goes before it. */
export interface ControlMove {
  control: Control;
  label: string;
  /** Each step, with the control that it acts on. */
  acts: { step: Step; on: Control }[];
  /** The same for the same move on another page, and on another row of a list. */
  kind: string;
  /** 0 for the usual way to use the control, and more for the rarer ones. */
  rarity: number;
}

type MoveAction = ControlMove['acts'][0];

const SAMPLE_FILE = { name: 'sample.txt', content: 'Sample text', mimeType: 'text/plain' };
const GESTURES = {
  dblclick: 'double_click',
  contextmenu: 'right_click',
  mouseenter: 'hover',
  mouseover: 'hover',
} as const;

export const describeControl = ({ role, name, selector }: Control): string =>
  name ? `${role} "${clip(name, 40)}"` : clip(selector, 60);

/** A flow would read `${…}` as a variable. */
const isSpellable = ({ selector, position, values = [] }: Control) =>
  ![selector, position, ...values].join().includes('${');

const act = (on: Control, step: object): MoveAction => ({ on, step: { ...step, selector: on.selector } as Step });

function fill(field: Control, value = plausibleValue(field)): MoveAction {
  if (/^(?:checkbox|radio)$/.test(field.kind)) return act(field, { action: 'check' });
  if (field.kind === 'file') return act(field, { action: 'upload_file', file: SAMPLE_FILE });
  return act(field, { action: field.kind === 'select' ? 'select_option' : 'type', value });
}

function waysWith(control: Control, page: Control[]): [verb: string, acts: MoveAction[]][] {
  const { kind, form, href = '', values = [], listeners, isDisabled, shownBy } = control;
  const blanks = page.filter((one) => one.isBlank && !one.isDisabled && form !== undefined && one.form === form);
  const filling = blanks.filter((one) => one !== control).map((one) => fill(one));
  const click = act(control, { action: 'click', promptText: 'Sample text' });
  const press = (key: string) => act(control, { action: 'press', key });
  if (shownBy) {
    const row = { ...control, selector: shownBy, position: shownBy };
    return [['point at and click', [act(row, { action: 'hover' }), click]]];
  }
  if (isDisabled) return kind === 'button' && filling.length > 0 ? [['fill in and click', [...filling, click]]] : [];
  if (kind === 'link') return NOT_A_PAGE.test(href) ? [] : [['click', [click]]];
  if (kind === 'select') return values.map((value) => [`choose "${clip(value, 20)}" in`, [fill(control, value)]]);
  if (kind === 'file') return [['upload to', [fill(control)]]];
  if (/^(?:checkbox|radio)$/.test(kind)) return [['click', [click]]];
  if (kind !== 'button') {
    const ways: [string, MoveAction[]][] = [['type in', [...filling, fill(control), press('Enter')]]];
    if (!listeners.some(({ type }) => /^(?:key|blur|focusout)/.test(type))) return ways;
    const leaving = ['Escape', 'Tab'].map((key): [string, MoveAction[]] => [
      `type and press ${key} in`,
      [fill(control), press(key)],
    ]);
    return [...ways, ...leaving, ['enter nothing in', [fill(control, ''), press('Enter')]]];
  }
  const gestures = Object.entries(GESTURES).filter(([type]) => listeners.some((one) => one.type === type));
  const others = gestures.map(([, action]): [string, MoveAction[]] => [
    action.replace('_', '-'),
    [act(control, { action })],
  ]);
  const clicks: [string, MoveAction[]][] = [['click', [click]]];
  if (filling.length > 0) clicks.unshift(['fill in and click', [...filling, click]]);
  return /^(?:button|link)$/.test(control.role) ? [...clicks, ...others] : [...others, ...clicks];
}

/** All that could be done next on a page. */
export function movesOn(controls: Control[]): ControlMove[] {
  const page = controls.filter(isSpellable);
  const hasButton = ({ form }: Control) =>
    form !== undefined && page.some((one) => one.form === form && one.kind === 'button');
  return page.flatMap((control) => {
    const { kind, name, href, listeners, position } = control;
    // A form's button sends it too, so its fields need no turn of their own unless they listen.
    const isPassive =
      !/^(?:button|link)$/.test(kind) && hasButton(control) && listeners.every(({ type }) => type === 'submit');
    const identity =
      href ?? [name, listeners.map(({ code }) => code), position.replace(/:nth-of-type\(\d+\)/g, '')].join();
    return waysWith(control, page).map(([verb, acts], index) => ({
      control,
      label: `${verb} ${describeControl(control)}`,
      acts,
      kind: `${verb} ${identity.replace(/\d+/g, '0')}`,
      // What a link such as "Log out" does would stand in the way of later paths.
      rarity: index + (isPassive || control.shownBy || (href && addressMayWrite(href, name)) ? 2 : 0),
    }));
  });
}
