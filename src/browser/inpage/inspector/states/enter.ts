// The part of a state that is made in the page. All of it can be undone.
import { LIMITS } from '../../../../core/limits.ts';
import { DARK_MARK, type ScreenState } from '../../../../core/screen-states.ts';
import type { Touched } from '../../../../core/touched.ts';
import { FORCED_MARK } from '../../protocol.ts';
import { mayBeDark } from '../contrast.ts';
import { lineage } from '../tree.ts';
import { bearers } from './bearers.ts';
import { openPopup, popups } from './popups.ts';
import { type TouchedPage, touchedElements, touchedPage } from './touched-parts.ts';

export interface StateOrder {
  touched: Touched;
  state: ScreenState;
  /** The browser has not been told of the dark scheme, since scripts would hear of it. */
  isQuiet: boolean;
}

type Undo = () => void;

let undoing: Undo[] = [];

function withAttribute(element: Element, name: string, value: string): Undo {
  const old = element.getAttribute(name);
  element.setAttribute(name, value);
  return () => (old === null ? element.removeAttribute(name) : element.setAttribute(name, old));
}

/** Sets styles in a way that a content security policy allows. */
export function withStyles(element: Element, styles: Record<string, string>): Undo {
  const { style } = element as HTMLElement;
  const old = style.cssText;
  for (const [name, value] of Object.entries(styles)) style.setProperty(name, value, 'important');
  return () => {
    style.cssText = old;
  };
}

function markDark({ rules }: TouchedPage, touched: Touched): void {
  const selectors = [...rules, ...touched.rules].map(({ selector }) => selector).join();
  const marks = new Map([...selectors.matchAll(DARK_MARK)].map((one) => [one[0], one]));
  for (const root of [document.documentElement, document.body]) {
    for (const [, name = '', attribute] of marks.values()) {
      if (attribute) undoing.push(withAttribute(root, attribute, 'dark'));
      else if (!root.classList.contains(name) && root.classList.toggle(name))
        undoing.push(() => root.classList.remove(name));
    }
  }
}

/** Has the sheets' queries answer as they would in the dark scheme. */
function darkenSheets({ rules }: TouchedPage): void {
  for (const media of new Set(rules.flatMap(({ mediaLists }) => mediaLists))) {
    const old = media.mediaText;
    if (!old.includes('prefers-color-scheme')) continue;
    media.mediaText = old.replace(/prefers-color-scheme: (\w+)/g, (_, scheme) =>
      scheme === 'dark' ? 'min-width: 0px' : 'max-width: 0px',
    );
    undoing.push(() => Object.assign(media, { mediaText: old }));
  }
  if (mayBeDark()) undoing.push(withStyles(document.documentElement, { 'color-scheme': 'dark' }));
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

/** Makes the page's part of a state, and marks the elements for a pseudo-class. Says how many of those were left out. */
export function enterState(_: Element[], { touched, state, isQuiet }: StateOrder): number {
  const page = touchedPage(touched);
  const popup = state.popup && popups()[state.popup - 1];
  if (popup) undoing.push(...openPopup(popup));
  if (state.dark) markDark(page, touched);
  if (state.dark && isQuiet) darkenSheets(page);
  if (state.rightToLeft) undoing.push(withAttribute(document.documentElement, 'dir', 'rtl'));
  if (state.containerWidth) resizeContainers(page, state.containerWidth);
  const wanted = state.pseudo ? bearers(page, state.pseudo) : [];
  const forced = new Set(wanted.slice(0, LIMITS.forcedElements.value));
  for (const element of new Set([...forced].flatMap(lineage)))
    undoing.push(withAttribute(element, FORCED_MARK, forced.has(element) ? 'self' : 'above'));
  return wanted.slice(forced.size).filter((one) => one.checkVisibility()).length;
}

export function leaveState(): null {
  for (const undo of undoing.toReversed()) undo();
  undoing = [];
  return null;
}
