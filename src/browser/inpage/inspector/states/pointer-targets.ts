import type { PageListener } from '../../../../core/control.ts';
import { nameOf } from '../naming.ts';
import { squeeze } from '../tree.ts';
import { isDrawn } from './choose.ts';

/** An element for which a script may show something. */
export interface PointerTarget {
  name: string;
  by: 'hover' | 'focus';
}

const HEARS = { hover: /^(?:mouse|pointer)(?:enter|over)$/, focus: /^focus(?:in)?$/ };
/** Tooltip libraries listen at the root of the page for these. */
const HAS_TOOLTIP =
  '[data-tooltip], [data-tip], [data-tooltip-id], [data-tippy-content], [data-bs-toggle=tooltip], [data-toggle=tooltip]';

let listed: (PointerTarget & { element: Element })[] = [];

/** `heard` has the listeners of the document's elements, by their number in it. `pointAt` takes a place in the list. */
export function pointerTargets(_: Element[], { heard }: { heard: Record<number, PageListener[]> }): PointerTarget[] {
  const counts = new Map<string, number>();
  listed = [...document.querySelectorAll('*')].flatMap((element, index) => {
    const hears = (by: PointerTarget['by']) =>
      heard[index]?.some(({ type }) => HEARS[by].test(type)) || (by === 'hover' && element.matches(HAS_TOOLTIP));
    const ways = (['hover', 'focus'] as const).filter(hears);
    if (ways.length === 0 || element.matches('html, body') || !isDrawn(element)) return [];
    const words = (nameOf(element) || squeeze(element.textContent ?? '')).slice(0, 30);
    const name = element.localName + (words && ` "${words}"`);
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    return ways.map((by) => ({ element, by, name: count > 1 ? `${name} ${count}` : name }));
  });
  // Routers listen on every link, to load its page early.
  listed.sort((one, other) => Number(one.element.localName === 'a') - Number(other.element.localName === 'a'));
  return listed.map(({ name, by }) => ({ name, by }));
}

/** Brings a target into view, focuses it if that is its way, and returns its middle in the window. */
export function pointAt(_: Element[], { index }: { index: number }): { x: number; y: number } | null {
  (document.activeElement as HTMLElement | null)?.blur();
  const { element, by } = listed[index] ?? {};
  if (!element?.isConnected) return null;
  element.scrollIntoView({ block: 'center', inline: 'nearest', behavior: 'instant' });
  if (by === 'focus') (element as HTMLElement).focus({ preventScroll: true });
  const { left, top, width, height } = element.getBoundingClientRect();
  return { x: left + width / 2, y: top + height / 2 };
}
