import type { PageSnapshot, Rect } from '../../../core/comparison.ts';
import { DEV_TOOL_ELEMENTS } from '../../../core/dev-tools.ts';
import { controlMayWrite } from '../restraint/acting-control.ts';
import { checkedState, valuesOf, whyDisabled } from './controls.ts';
import { sendingRulesOf } from './form-fields.ts';
import { CONTROLS, handleOf, nameOf, roleOf } from './naming.ts';
import { pageIdentity } from './page-facts.ts';
import { paintsItself } from './paint.ts';
import { textLines } from './rendered-text.ts';
import { popupWording } from './states/popups.ts';
import { allElements, lineage, ownText, squeeze } from './tree.ts';

const MOST_ELEMENTS = 10_000;
const MOST_CONTROLS = 1000;
const MOST_CHOICES = 1000;
const TOKEN_NAME =
  /[cx]srf|token|nonce|stamp|secret|passw|session|captcha|^__|^\$|(?<![a-z])(?:time|state|sig(?:nature)?|hash|(?:api)?key|pass|pwd|pin|otp|cv[vc]|build|version)(?![a-z])/i;
const TOKEN_VALUE = /(?=[\w+=-]*\d)[\w+=-]{12}|(?=[\w+=-]*[a-z][A-Z])[\w+=-]{12}|\d{9}|\d:\d\d|.{60}/s;
const UNDRAWN = ['alt', 'title', 'aria-label', 'placeholder'];

const namesToken = (name: string): boolean => TOKEN_NAME.test(name.replace(/(?<=[a-z])(?=[A-Z])/g, '_'));
const isShown = (element: Element): boolean => element.checkVisibility({ visibilityProperty: true });
const isOwnLink = (one: Element): one is HTMLAnchorElement =>
  one instanceof HTMLAnchorElement && one.origin === location.origin && !one.hasAttribute('download');

export function boxOf(element: Element): Rect {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  const [x, y] = [Math.floor(left + scrollX), Math.floor(top + scrollY)];
  return { x, y, width: Math.ceil(right + scrollX) - x, height: Math.ceil(bottom + scrollY) - y };
}

function describeControl(element: Element): string {
  const { origin, pathname, search, hash } = element instanceof HTMLAnchorElement ? element : location;
  const isSecret = element.matches('[type=password], [type=checkbox], [type=radio], [type=submit], [type=button]');
  const value = isSecret ? undefined : valuesOf(element)?.[0];
  return [
    roleOf(element) || element.localName,
    JSON.stringify(nameOf(element)),
    element instanceof HTMLAnchorElement && `to ${origin === location.origin ? '' : origin}${pathname}${search}${hash}`,
    value && `= ${JSON.stringify(value)}`,
    whyDisabled(element) && 'disabled',
    checkedState(element) && 'checked',
  ]
    .filter(Boolean)
    .join(' ');
}

/** What can be chosen with a control, and the value that goes to the server for each choice. */
function choicesOf(control: Element): string[] {
  const { list, type, value } = control as HTMLInputElement;
  const name = () => JSON.stringify(nameOf(control));
  if (/^(?:radio|checkbox)$/.test(type)) return value === 'on' ? [] : [`value of ${name()}: ${value}`];
  const options = [...((control instanceof HTMLSelectElement ? control : list)?.options ?? [])].slice(0, MOST_CHOICES);
  const told = options.map(({ label, value, disabled }) =>
    [label, value !== label && `(${value})`, disabled && 'disabled'].filter(Boolean).join(' '),
  );
  return told.length > 0 ? [`choices of ${name()}: ${told.join(', ')}`] : [];
}

/** Where a form is sent. Its query is left out, as that often holds a token. */
function targetOf(form: Element): string[] {
  const action = form.getAttribute('action');
  if (!action || !URL.canParse(action, location.href)) return [];
  const { origin, pathname } = new URL(action, location.href);
  return [`form to ${origin === location.origin ? '' : origin}${pathname}`];
}

/** By each control's name, and its number among those that share that. */
function fieldRulesOf(controls: Element[]): Record<string, string> {
  const counts = new Map<string, number>();
  const entries = controls.flatMap((control) => {
    const rules = sendingRulesOf(control);
    if (rules === undefined) return [];
    const label = nameOf(control);
    const name = label ? JSON.stringify(label) : control.localName;
    const count = counts.set(name, (counts.get(name) ?? 0) + 1).get(name) as number;
    return [[count > 1 ? `${name} #${count}` : name, rules]];
  });
  return Object.fromEntries(entries);
}

/** Where the links in closed menus lead, by their words. Each row of a list may have one with the same. */
function hiddenLinksOf(elements: Element[]): Record<string, string> {
  const addresses: Record<string, string> = {};
  const hidden = elements.filter(isOwnLink).filter((link) => !isShown(link));
  for (const link of hidden.slice(0, MOST_CONTROLS)) {
    const name = `hidden link ${JSON.stringify(squeeze(link.textContent ?? '') || nameOf(link))}`;
    const query = [...new URLSearchParams(link.search)].map(([key, value]) =>
      namesToken(key) || TOKEN_VALUE.test(value) ? key : `${key}=${value}`,
    );
    const address = [link.pathname, query.join('&')].filter(Boolean).join('?');
    addresses[name] = [addresses[name], address].filter(Boolean).join('; ');
  }
  return addresses;
}

/** What a form sends that nobody sees. A token, or the time, says nothing of a change. */
function hiddenValuesOf(forms: Set<HTMLFormElement>, elements: Element[]): string[] {
  const fields = elements.filter((one): one is HTMLInputElement => one.matches('input[type=hidden][name]'));
  const isCompared = ({ form, name }: HTMLInputElement) => form && forms.has(form) && !namesToken(name);
  return fields
    .slice(0, MOST_CONTROLS)
    .filter(isCompared)
    .map(({ name, value }) => {
      const own = value.replaceAll(location.origin, '');
      // The line stays, so that a token which happens not to look like one is a difference that gets checked again.
      return `value of hidden ${JSON.stringify(name)}: ${TOKEN_VALUE.test(own) ? 'a token' : JSON.stringify(own)}`;
    });
}

/** Words that a person meets by hovering or through a screen reader. A control's name is told with the control. */
function undrawnWords(element: Element): string[] {
  const given = UNDRAWN.map((name) => ({ name, words: squeeze(element.getAttribute(name) ?? '') })).filter(
    ({ words }) => words,
  );
  const told = given.length > 0 && element.matches(CONTROLS) && nameOf(element);
  return given.filter(({ words }) => words !== told).map(({ name, words }) => `[${name}] ${words}`);
}

function routeOf({ pathname, search, hash }: HTMLAnchorElement): string {
  // In a step's address, a brace could start a variable.
  return (pathname + search + (/^#!?\//.test(hash) ? hash : '')).replaceAll('{', '%7B');
}

/** Starts the loading of pictures that would wait for a scroll. Returns the whole page, and the part that is in view. */
export function loadLazyParts(): Record<'whole' | 'view', Rect> {
  for (const element of allElements())
    if (element.matches('img[loading=lazy]')) (element as HTMLImageElement).loading = 'eager';
  const { scrollWidth, scrollHeight } = document.scrollingElement ?? document.documentElement;
  return {
    whole: { x: 0, y: 0, width: scrollWidth, height: scrollHeight },
    view: { x: Math.floor(scrollX), y: Math.floor(scrollY), width: innerWidth, height: innerHeight },
  };
}

function routesOf(elements: Element[]): string[] {
  return elements
    .filter(isOwnLink)
    .filter((link) => !controlMayWrite(link))
    .map(routeOf);
}

/** Where those of the page's links lead that only read. */
export const links = (): string[] => [...new Set(routesOf(allElements()))].slice(0, MOST_CONTROLS);

/** What the page shows, less the `masked` elements, and where those of its links lead that only read. */
export function survey(masked: Element[]): PageSnapshot & { links: string[] } {
  const leftOut = new Set([...masked, ...document.querySelectorAll(DEV_TOOL_ELEMENTS)]);
  const elements = allElements(document.body ?? document).filter(
    (element) => leftOut.size === 0 || !lineage(element).some((one) => leftOut.has(one)),
  );
  const shown = elements.filter(isShown).slice(0, MOST_ELEMENTS);
  const controls = shown.filter((one) => one.matches(CONTROLS)).slice(0, MOST_CONTROLS);
  const forms = new Set(controls.flatMap((one) => (one as HTMLInputElement).form ?? []));

  return {
    ...pageIdentity(),
    text: [...textLines(document.body, leftOut), ...shown.flatMap(undrawnWords)],
    popupText: popupWording(elements),
    controls: [
      ...controls.map(describeControl),
      ...controls.flatMap(choicesOf),
      ...new Set([...[...forms].flatMap(targetOf), ...hiddenValuesOf(forms, elements)]),
    ],
    fieldRules: fieldRulesOf(controls),
    hiddenLinks: hiddenLinksOf(elements),
    elements: shown.flatMap((element) => {
      const text = squeeze(ownText(element));
      // A custom element may draw in a shadow root that cannot be looked into.
      const isSealed = element.localName.includes('-') && !element.shadowRoot && !element.firstElementChild;
      if (!text && !isSealed && !paintsItself(element) && !element.matches(CONTROLS)) return [];
      return [{ name: handleOf(element) + (text && ` "${text}"`), box: boxOf(element) }];
    }),
    masks: masked.map(boxOf),
    links: routesOf(elements),
  };
}

/** What a frame of the app's own origin shows, and where it is on the page. Null for another's, or a hidden one. */
export function frameSurvey(): (Pick<PageSnapshot, 'text' | 'controls'> & { box: Rect }) | null {
  const holder = window.frameElement;
  if (!holder || !isShown(holder) || holder.closest(DEV_TOOL_ELEMENTS)) return null;
  const [{ text, controls }, { x, y, width, height }] = [survey([]), holder.getBoundingClientRect()];
  return { text, controls, box: { x: x + parent.scrollX, y: y + parent.scrollY, width, height } };
}
