import type { Control, PageControls } from '../../../core/control.ts';
import { withoutNumbers, withoutRandomIds } from '../../../core/random-ids.ts';
import { clip } from '../../../core/text.ts';
import { addressMayWrite } from '../../../core/writes.ts';
import { actOn, type ControlAction, fieldsOf, fill, takesText, wantsFilling } from '../forms/fill-form.ts';
import { WRONG_PASSWORD } from '../forms/sample-values.ts';
import { isNoPage } from '../plan/crawl.ts';

/** One thing that a person does with a control, with the typing that goes before it. */
export interface ControlMove {
  control: Control;
  label: string;
  acts: ControlAction[];
  /** The same for the same move on another page, and on another row of a list. */
  kind: string;
  /** 0 for the usual way to use the control, and more for the rarer ones. */
  rarity: number;
  /** It fills a form in and sends it, which the app may refuse. */
  sendsForm: boolean;
  /** The route of the page that has the control. */
  madeOn: string;
}

type ControlUse = [verb: string, acts: ControlAction[]];

const GESTURES = {
  dblclick: 'double_click',
  contextmenu: 'right_click',
  mouseenter: 'hover',
  mouseover: 'hover',
} as const;
/** More controls than this with one name are the rows of a list. */
const MOST_NAMESAKES = 3;
const SENDING = /^(?:fill in and click|edit and click|attach a file and click|tick the boxes and click|type in)$/;

export function describeControl({ role, name, selector, position, href, rules }: Control): string {
  if (name) return `${role} "${clip(name, 40)}"`;
  if (href) return `link to ${clip(withoutRandomIds(href), 50)}`;
  // A long position is told by its end, where it differs from that of its neighbours.
  return selector === position && selector.length > 60
    ? `${rules?.key || role} at …${selector.slice(-45)}`
    : clip(selector, 60);
}

/** A flow would read `${…}` as a variable. */
export const isSpellable = ({ selector, position, values = [], rules }: Control): boolean =>
  ![selector, position, ...values, rules?.placeholder].join().includes('${');

function waysWithField(control: Control, filling: ControlAction[], isSentByEnter: boolean): ControlUse[] {
  const { kind, values = [], listeners } = control;
  const press = (key: string) => actOn(control, { action: 'press', key });
  if (kind === 'select') return values.map((value) => [`choose "${clip(value, 20)}" in`, [fill(control, value)]]);
  if (kind === 'file') return [['upload to', [fill(control)]]];
  if (/^(?:checkbox|radio)$/.test(kind)) return [['click', [actOn(control, { action: 'click' })]]];
  const ways: ControlUse[] = [['type in', [...filling, fill(control), press('Enter')]]];
  const emptied: ControlUse = ['enter nothing in', [fill(control, ''), press('Enter')]];
  if (!listeners.some(({ type }) => /^(?:key|blur|focusout)/.test(type)))
    return isSentByEnter ? [...ways, emptied] : ways;
  const leaving = ['Escape', 'Tab'].map((key): ControlUse => [`type and press ${key} in`, [fill(control), press(key)]]);
  return [...ways, ...leaving, emptied];
}

const hasButton = (page: Control[], { form }: Control): boolean =>
  form !== undefined && page.some((one) => one.form === form && one.kind === 'button');

function waysWith(control: Control, page: Control[]): ControlUse[] {
  const { kind, form, href = '', listeners, isDisabled, shownBy, sendsTo, dropsOn = [] } = control;
  const fields = form === undefined ? [] : fieldsOf(page, form).filter((one) => one !== control);
  // An upload often goes on to a service that cannot be had, so a form is first sent without.
  const isAttachment = (one: Control) => one.kind === 'file' && !one.rules?.isRequired && fields.some(takesText);
  const attachments = fields.filter(wantsFilling).filter(isAttachment);
  const wanted = fields.filter((one) => wantsFilling(one) && !isAttachment(one));
  const blankBoxes = fields.filter(({ kind, isBlank }) => kind === 'checkbox' && isBlank);
  const boxes = sendsTo === undefined ? [] : blankBoxes.slice(0, 5);
  // A form that has nothing else to fill in is there for its boxes.
  const filled = boxes.length > 0 && fields.every(({ kind }) => kind === 'checkbox') ? boxes : wanted;
  const filling = filled.map((one) => fill(one));
  const ticks = boxes.filter((one) => !filled.includes(one)).map((one) => fill(one));
  const click = actOn(control, { action: 'click', promptText: 'Sample text' });
  if (control.isSizeless) return [['open', [actOn(control, { action: 'press', key: 'Enter', dialog: 'accept' })]]];
  if (shownBy) {
    const row = { ...control, selector: shownBy, position: shownBy };
    return [['point at and click', [actOn(row, { action: 'hover' }), click]]];
  }
  if (isDisabled) return kind === 'button' && filling.length > 0 ? [['fill in and click', [...filling, click]]] : [];
  const drags = dropsOn.map((to): ControlUse => [`drag to ${clip(to, 40)}`, [actOn(control, { action: 'drag', to })]]);
  if (kind === 'link') return isNoPage(href) ? drags : [['click', [click]], ...drags];
  if (kind !== 'button') return waysWithField(control, filling, form !== undefined && !hasButton(page, control));
  const gestures = Object.entries(GESTURES).filter(([type]) => listeners.some((one) => one.type === type));
  const others = [
    ...drags,
    ...gestures.map(([, action]): ControlUse => [action.replace('_', '-'), [actOn(control, { action })]]),
  ];
  const clicks: ControlUse[] = [['click', [click]]];
  // A form that is saved as it was would not show whether it saves.
  const edited = fields.find((one) => !one.isBlank && takesText(one) && /^text/.test(one.kind) && !one.rules?.pattern);
  if (edited && sendsTo !== undefined)
    clicks.unshift(['edit and click', [fill(edited, 'Edited text'), ...filling, click]]);
  else if (filling.length > 0) clicks.unshift(['fill in and click', [...filling, click]]);
  if (ticks.length > 0) clicks.push(['tick the boxes and click', [...filling, ...ticks, click]]);
  if (attachments.length > 0)
    clicks.push(['attach a file and click', [...filling, ...attachments.map((one) => fill(one)), click]]);
  const repeated = wanted
    .filter(({ kind }) => kind === 'password')
    .slice(1)
    .at(-1);
  if (repeated) clicks.push(['mistype a password and click', [...filling, fill(repeated, WRONG_PASSWORD), click]]);
  return /^(?:button|link)$/.test(control.role) ? [...clicks, ...others] : [...others, ...clicks];
}

/** Paths are told apart by their labels, and a notice's "×" is not the "×" that deletes a row. */
function withOwnLabels(moves: ControlMove[]): ControlMove[] {
  const kinds = new Map<string, string[]>();
  return moves.map((move) => {
    const namesakes = kinds.get(move.label) ?? [];
    if (namesakes.length < MOST_NAMESAKES && !namesakes.includes(move.kind)) namesakes.push(move.kind);
    kinds.set(move.label, namesakes);
    const number = namesakes.indexOf(move.kind) + 1;
    return number > 1 ? { ...move, label: `${move.label} #${number}` } : move;
  });
}

/** All that could be done next on a page. */
export function movesOn({ controls, route }: PageControls): ControlMove[] {
  const page = controls.filter(isSpellable);
  const moves = page.flatMap((control) => {
    const { kind, name, href, listeners, position, form, sendsTo } = control;
    // A form's button sends it too, so its fields need no turn of their own unless they listen.
    const isPassive =
      !/^(?:button|link)$/.test(kind) && hasButton(page, control) && listeners.every(({ type }) => type === 'submit');
    const isSentByButton = page.some((one) => one.form === form && one.sendsTo !== undefined);
    if (isPassive && isSentByButton && takesText(control)) return [];
    const isBesideSubmit = kind === 'button' && sendsTo === undefined && isSentByButton;
    // Each step of a wizard has the same button, and other fields.
    const fields = kind === 'button' && form !== undefined ? fieldsOf(page, form).map(({ rules }) => rules?.key) : [];
    const place = position.replace(/:nth-of-type\(\d+\)/g, '');
    const identity = href ?? [name, listeners.map(({ code }) => code), place, sendsTo, fields].join();
    return waysWith(control, page).map(([verb, acts], index) => ({
      control,
      label: `${verb} ${describeControl(control)}`,
      acts,
      kind: `${verb} ${withoutNumbers(identity)}`,
      // What a link such as "Log out" does would stand in the way of later paths.
      rarity:
        index +
        Number(isBesideSubmit) +
        (isPassive || control.shownBy || (href && addressMayWrite(href, name)) ? 2 : 0),
      sendsForm: SENDING.test(verb),
      madeOn: route,
    }));
  });
  return withOwnLabels(moves);
}

/** Going to a route to which the page need have no link. */
export function opening(href: string, from: PageControls): ControlMove {
  const control: Control = {
    kind: 'link',
    role: 'link',
    name: '',
    selector: '',
    position: '',
    words: [],
    listeners: [],
    href,
  };
  const acts = [{ step: { action: 'navigate', url: href } as const }];
  return {
    control,
    label: `open ${clip(href, 50)}`,
    acts,
    kind: `open ${href}`,
    rarity: 0,
    sendsForm: false,
    madeOn: from.route,
  };
}
