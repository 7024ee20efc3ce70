// The part of a state that is made in the page. All of it can be undone.
import { DARK_MARK, type PseudoState, type ScreenState } from '../../../../core/screen-states.ts';
import type { Touched } from '../../../../core/touched.ts';
import { FORCED_MARK } from '../../protocol.ts';
import { lineage } from '../tree.ts';
import { bearersOf, matching } from './matching.ts';
import { openPopup, popups } from './popups.ts';
import { subjectsOf, type TouchedPage, touchedElements, touchedPage } from './touched-parts.ts';

export const FOCUSABLE = 'a[href], button, input, select, textarea, summary, [tabindex], [contenteditable]';
const MOST_FORCED = 40;

let undoing: (() => void)[] = [];

/** Sets an attribute, and returns what puts it back. */
export function withAttribute(element: Element, name: string, value: string): () => void {
  const old = element.getAttribute(name);
  element.setAttribute(name, value);
  return () => (old === null ? element.removeAttribute(name) : element.setAttribute(name, old));
}

/** Sets styles in a way that a content security policy allows, and returns what puts them back. */
export function withStyles(element: Element, styles: Record<string, string>): () => void {
  const { style } = element as HTMLElement;
  const old = style.cssText;
  for (const [name, value] of Object.entries(styles)) style.setProperty(name, value, 'important');
  return () => {
    style.cssText = old;
  };
}

function markDark({ rules }: TouchedPage, touched: Touched): void {
  const selectors = [...rules, ...touched.rules].map(({ selector }) => selector).join();
  for (const root of [document.documentElement, document.body]) {
    for (const [, name, attribute] of new Map(
      [...selectors.matchAll(DARK_MARK)].map((one) => [one[0], one]),
    ).values()) {
      undoing.push(
        attribute ? withAttribute(root, attribute, 'dark') : withAttribute(root, 'class', `${root.className} ${name}`),
      );
    }
  }
}

function resizeContainers(page: TouchedPage, width: number): void {
  const isContainer = (one: Element) => getComputedStyle(one).containerType !== 'normal';
  const around = touchedElements(page).flatMap((one) => lineage(one).slice(1).find(isContainer) ?? []);
  const size = `${width}px`;
  for (const container of new Set(around))
    undoing.push(
      withStyles(container, { 'box-sizing': 'content-box', width: size, 'min-width': size, 'max-width': size }),
    );
}

/** The elements that must be in a state for the touched ones to look as they do in it. */
function bearers(page: TouchedPage, pseudo: PseudoState): Element[] {
  const { parts, rules, roots } = page;
  const touched = touchedElements(page);
  const above = new Set(touched.flatMap(lineage));
  const isAnywhere = parts.some(({ elements }) => !elements);
  const related = rules.filter(
    (rule) =>
      bearersOf(rule.selector, pseudo).length > 0 && (isAnywhere || subjectsOf(rule).some((one) => above.has(one))),
  );
  const named = [...parts, ...related]
    .flatMap(({ selector }) => bearersOf(selector, pseudo))
    .flatMap((selector) => matching(selector, roots) ?? []);
  // A bearer acts on what is in it or after it. One that is far from the change would only cover it.
  const isNear = (one: Element) =>
    isAnywhere || above.has(one) || above.has(one.parentElement as Element) || !one.matches('a, button, li');
  const can = {
    hover: '*',
    active: '*',
    target: '[id]',
    focus: FOCUSABLE,
    checked: '[type=checkbox], [type=radio], option',
  };
  const able = (one: Element) =>
    one.matches(can[pseudo as keyof typeof can] ?? 'input, select, textarea, button, fieldset, form, progress');
  const within = (one: Element) => (pseudo === 'focus' && !able(one) ? (one.querySelector(FOCUSABLE) ?? one) : one);
  const isPointed = /^(?:hover|active|focus)$/.test(pseudo);
  const own = isPointed ? (isAnywhere && pseudo === 'focus' ? (matching(FOCUSABLE, roots) ?? []) : touched) : [];
  const all = [...new Set([...own, ...named.filter(isNear).map(within)])].filter(able);
  return [...all.filter((one) => one.checkVisibility()), ...all.filter((one) => !one.checkVisibility())].slice(
    0,
    MOST_FORCED,
  );
}

/** Makes the page's part of a state, and marks the elements on which the browser is to force a pseudo-class. */
export function enterState(_: Element[], { touched, state }: { touched: Touched; state: ScreenState }): null {
  const page = touchedPage(touched);
  const popup = state.popup && popups()[state.popup - 1];
  if (popup) undoing.push(...openPopup(popup));
  if (state.dark) markDark(page, touched);
  if (state.rightToLeft) undoing.push(withAttribute(document.documentElement, 'dir', 'rtl'));
  if (state.containerWidth) resizeContainers(page, state.containerWidth);
  const forced = state.pseudo ? bearers(page, state.pseudo) : [];
  for (const element of new Set(forced.flatMap(lineage)))
    undoing.push(withAttribute(element, FORCED_MARK, forced.includes(element) ? 'self' : 'above'));
  return null;
}

export function leaveState(): null {
  for (const undo of undoing.toReversed()) undo();
  undoing = [];
  return null;
}
