import type { Control } from '../../../core/control.ts';
import { hasRandomId } from '../../../core/random-ids.ts';
import { fieldType, whyDisabled } from './controls.ts';
import { FIELDS, formFacts } from './form-fields.ts';
import { type HeardListeners, listenersByElement, listensToPointer } from './listening.ts';
import { CONTROLS, nameOf, roleOf } from './naming.ts';
import { isOnShow, looksClickable, selectorsFor } from './outline.ts';
import { isBareIconLink } from './sight.ts';
import { allElements, lineage, squeeze } from './tree.ts';

const BUBBLING = /^(?:click|dblclick|submit|change|key\w+|blur|focusout)$/;
/** The text of the eye beside a password. */
const REVEALS = /^\P{L}*(?:$|show|hide|visibility)/iu;
const MODAL = 'dialog:modal, [aria-modal=true]';

/** Its form or, as many pages have none, the nearest box around it that has a few fields and a button. */
function formOf(element: Element): Element | undefined {
  const isFormLike = (box: Element) => {
    const [fields, buttons] = [[...box.querySelectorAll(FIELDS)], [...box.querySelectorAll('button')]];
    const isOnePassword = fields.length === 1 && fields[0]?.matches('[type=password]');
    const others = buttons.filter((one) => !one.matches(FIELDS) && !(isOnePassword && REVEALS.test(one.textContent)));
    return others.length > 0 && fields.length > 0 && fields.length <= 12;
  };
  const loose = () => lineage(element).slice(1, 4).find(isFormLike);
  return (element as HTMLInputElement).form ?? element.closest('form') ?? loose();
}

/** The row of a list that may show this button once the pointer is on it. */
function rowHiding(element: Element): Element | undefined {
  const row = element.matches('button, a') && !isOnShow(element) ? element.closest('li, tr') : null;
  return row && isOnShow(row) ? row : undefined;
}

/** A file input is often hidden behind a button, and belongs to whichever step of a form that is on. */
const isOffered = (element: Element): boolean =>
  element.matches('[type=file]')
    ? lineage(element)
        .slice(1, 2)
        .every((box) => box.checkVisibility())
    : isOnShow(element) || isBareIconLink(element);

function kindOf(element: Element): string {
  const type = element.matches('[role=checkbox]') ? 'checkbox' : fieldType(element);
  if (type && !/^(?:submit|button|reset|image)$/.test(type)) return type;
  return element.matches('a[href]:not([href="#"], [href=""], [href^="javascript:"])') ? 'link' : 'button';
}

function wordsOf(element: Element): string[] {
  const isTelling = ({ name }: Attr) => /^(?:id|name|placeholder|action|data-.*)$/.test(name);
  const values = [...element.attributes].filter(isTelling).map(({ value }) => value);
  return [...values, ...[...element.classList].slice(0, 3)].filter((word) => word.length > 1 && word.length < 60);
}

/** What a person could act on. */
export function actionables(_: Element[], { heard, most }: { heard: HeardListeners; most: number }): Control[] {
  const listeners = listenersByElement(heard);
  const modal = [...document.querySelectorAll(MODAL)].findLast(isOnShow);
  const dropZones = [...listeners].flatMap(([zone, own]) =>
    zone && own.some(({ type }) => type === 'drop') ? zone : [],
  );
  const dropsOn = (element: Element) =>
    dropZones
      .filter((zone) => !zone.contains(element) && isOnShow(zone))
      .slice(0, 2)
      .map((zone) => selectorsFor(zone, '', '').at(-1) as string);
  const isDoubleClicked = (element: Element) =>
    element.matches('li :is(label, span, p), li, td') &&
    !element.firstElementChild &&
    lineage(element).some((one) => listeners.get(one)?.some(({ type }) => type === 'dblclick'));
  const isActionable = (element: Element) =>
    (element.matches(CONTROLS) ||
      listensToPointer(element, listeners) ||
      isDoubleClicked(element) ||
      looksClickable(element)) &&
    (!modal || lineage(element).includes(modal)) &&
    !element.matches('[readonly], [download], option') &&
    (isOffered(element) || rowHiding(element));
  const all = allElements().filter(isActionable);
  // A long list of links must not crowd the buttons out.
  const listed = all
    .toSorted((one, other) => Number(kindOf(one) === 'link') - Number(kindOf(other) === 'link'))
    .slice(0, most);
  const forms = listed.map(formOf);
  const names = all.map((element) => `${roleOf(element)} ${nameOf(element)}`);
  const isOnly = (selector: string, element: Element) => {
    if (!selector.startsWith('role='))
      return !selector.includes(':has-text(') && document.querySelectorAll(selector).length === 1;
    const own = names[all.indexOf(element)] as string;
    return names.indexOf(own) === names.lastIndexOf(own);
  };
  return listed.map((element, index) => {
    const [role, name, form, kind] = [roleOf(element), nameOf(element), forms[index], kindOf(element)];
    const selectors = selectorsFor(element, role, name);
    const position = selectors.at(-1) as string;
    // A field's name outlasts a new label.
    const lasting = selectors.filter(
      (one) => !element.matches(FIELDS) || !one.startsWith('role=') || !element.matches('[name]:not([type=radio])'),
    );
    const isSizeless = isBareIconLink(element);
    const row = isSizeless ? undefined : rowHiding(element);
    // An icon font draws private characters, which say nothing in a report.
    const words = (name || (element.matches(FIELDS) ? '' : (element.textContent ?? ''))).replace(/\p{Co}/gu, '');
    return {
      kind,
      role: role || element.localName,
      name: squeeze(words.trim() || (element.getAttribute('title') ?? '')).slice(0, 60),
      selector: lasting.find((one) => !hasRandomId(one) && isOnly(one, element)) ?? position,
      position,
      words: [...wordsOf(element), ...(form?.localName === 'form' ? wordsOf(form) : [])],
      listeners: lineage(element).flatMap((one) =>
        (listeners.get(one) ?? []).filter(({ type }) => one === element || BUBBLING.test(type)),
      ),
      shownBy: row && selectorsFor(row, '', '').at(-1),
      isSizeless,
      form: form && forms.indexOf(form),
      ...formFacts(element),
      dropsOn: element.matches('[draggable=true]') ? dropsOn(element) : undefined,
      href: kind === 'link' ? (element as HTMLAnchorElement).href : undefined,
      isDisabled: whyDisabled(element) !== undefined,
    };
  });
}
