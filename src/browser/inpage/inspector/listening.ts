import type { PageListener } from '../../../core/control.ts';
import { CONTROLS } from './naming.ts';

/** The listeners of the document's elements, by their number in it. */
export type HeardListeners = Record<number, PageListener[]>;
export type ElementListeners = Map<Element | undefined, PageListener[]>;

/** An event that no browser sends may be a misspelt click, which the base still hears. */
const POINTED = /^(?:click|dblclick|contextmenu|mouse(?:enter|over|down)|pointerdown|unknown)$/;

export function listenersByElement(heard: HeardListeners): ElementListeners {
  const numbered = document.querySelectorAll('*');
  return new Map(Object.entries(heard).map(([index, own]) => [numbered[Number(index)], own]));
}

/** A box that listens for all that is inside it is no control itself, unless it is one of a list. */
export function listensToPointer(element: Element, listeners: ElementListeners): boolean {
  const listens = (one: Element | null) => Boolean(one && listeners.get(one)?.some(({ type }) => POINTED.test(type)));
  const isTwin = (one: Element | null) => listens(one) && one?.localName === element.localName;
  const isRow = () =>
    element.matches('tr, li, article') || [element.previousElementSibling, element.nextElementSibling].some(isTwin);
  return listens(element) && !element.matches('html, body') && (!element.querySelector(CONTROLS) || isRow());
}
