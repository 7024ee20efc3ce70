import type { PageListener } from '../../../../core/control.ts';
import { nameOf } from '../naming.ts';
import { squeeze } from '../tree.ts';
import { isDrawn } from './touched-parts.ts';

/** An element for which a script may show something. */
export interface PointerTarget {
  tag: string;
  words: string;
  by: 'hover' | 'focus';
}

const HEARS = { hover: /^(?:mouse|pointer)(?:enter|over)$/, focus: /^focus(?:in)?$/ };
/** Tooltip libraries listen at the root of the page for these. */
const HAS_TOOLTIP =
  '[data-tooltip], [data-tip], [data-tooltip-id], [data-tippy-content], [data-bs-toggle=tooltip], [data-toggle=tooltip]';

let listed: (PointerTarget & { element: Element })[] = [];

/** `heard` has the listeners of the document's elements, by their number in it. The two below take a place in the list. */
export function pointerTargets(_: Element[], { heard }: { heard: Record<number, PageListener[]> }): PointerTarget[] {
  const ofLinks = new Set<string>();
  listed = [...document.querySelectorAll('*')].flatMap((element, index) => {
    const hears = (by: PointerTarget['by']) =>
      heard[index]?.some(({ type }) => HEARS[by].test(type)) || (by === 'hover' && element.matches(HAS_TOOLTIP));
    const ways = (['hover', 'focus'] as const).filter(hears);
    if (ways.length === 0 || element.matches('html, body') || !isDrawn(element)) return [];
    // A router listens on every link with the same code, to load its page early.
    const code =
      element.localName === 'a' && !element.matches(HAS_TOOLTIP) && heard[index]?.map((one) => one.code).join();
    if (code && ofLinks.has(code)) return [];
    if (code) ofLinks.add(code);
    const words = nameOf(element) || squeeze(element.textContent ?? '');
    return ways.map((by) => ({ element, by, tag: element.localName, words }));
  });
  return listed.map(({ element: _element, ...target }) => target);
}

/** Scrolls a target into view, and returns its middle in the window. */
export function bringToPointer(_: Element[], { index }: { index: number }): { x: number; y: number } | null {
  (document.activeElement as HTMLElement | null)?.blur();
  const { element } = listed[index] ?? {};
  if (!element?.isConnected) return null;
  element.scrollIntoView({ block: 'center', inline: 'nearest', behavior: 'instant' });
  const { left, top, width, height } = element.getBoundingClientRect();
  return { x: left + width / 2, y: top + height / 2 };
}

export function focusTarget(_: Element[], { index }: { index: number }): null {
  (listed[index]?.element as HTMLElement | undefined)?.focus({ preventScroll: true });
  return null;
}
