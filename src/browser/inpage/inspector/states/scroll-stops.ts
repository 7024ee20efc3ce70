import type { Rect } from '../../../../core/comparison.ts';
import { hashOf } from '../hash.ts';
import { documentAndShadowRoots } from '../motion.ts';
import { allElements } from '../tree.ts';
import { matching, styleRoots } from './matching.ts';
import { listed, rootOf, scrollRoom } from './scroll-areas.ts';

export interface ScrollPlace {
  top: number;
  left: number;
}

/** What a scroll area is like where it stands. */
export interface ScrollStop {
  /** How far it can go from its start, and how much it shows. */
  room: { down: number; across: number };
  shows: { width: number; height: number };
  /** Its place on the page. */
  area: Rect;
  /** Differs when a script has changed the page. */
  markup: number;
  /** Words are in the window that were faded out in the picture of the whole page, or that move as it scrolls. */
  showsFaded: boolean;
  /** An element of a touched rule is in the window. */
  showsTouched: boolean;
}

const MOST_FADED = 500;

let faded: Element[] = [];

/** Scripts often set a class that is set already, so a count of mutations would say too much. */
export function markupDigest(): number {
  const markupOf = (root: Document | ShadowRoot) =>
    root instanceof Document ? root.documentElement.outerHTML : root.innerHTML;
  return hashOf(documentAndShadowRoots().map(markupOf).join(''));
}

function areaOf(holder: Element): Rect {
  const isWindow = holder === rootOf(document);
  const { left, top, right, bottom } = isWindow
    ? new DOMRect(0, 0, innerWidth, innerHeight)
    : holder.getBoundingClientRect();
  const [x, y] = [Math.max(0, Math.floor(left + scrollX)), Math.max(0, Math.floor(top + scrollY))];
  return {
    x,
    y,
    width: Math.max(1, Math.ceil(right + scrollX) - x),
    height: Math.max(1, Math.ceil(bottom + scrollY) - y),
  };
}

function waitsForScrolling(element: Element): boolean {
  const style = getComputedStyle(element);
  const isWaiting = style.opacity === '0' || /view|scroll/.test(style.getPropertyValue('animation-timeline'));
  return (
    isWaiting && element.checkVisibility() && Boolean(element.textContent?.trim() || element.matches('img, :has(img)'))
  );
}

function isInWindow(element: Element): boolean {
  const { top, bottom, height } = element.getBoundingClientRect();
  return height > 0 && top < innerHeight && bottom > 0;
}

/** Scrolls one of the listed areas. False once it has left the page. */
export function scrollArea(_: Element[], { index, to }: { index: number; to: ScrollPlace }): boolean {
  const { holder, box } = listed.areas[index] ?? {};
  if (!holder?.isConnected || !box) return false;
  if (holder !== rootOf(document)) holder.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
  else if (to.top === 0) faded = allElements().filter(waitsForScrolling).slice(0, MOST_FADED);
  // From right to left, and in a list that starts at its bottom, the offsets are negative.
  const { direction, flexDirection } = getComputedStyle(box);
  const [down, across] = [flexDirection === 'column-reverse' ? -1 : 1, direction === 'rtl' ? -1 : 1];
  box.scrollTo({ top: to.top * down, left: to.left * across, behavior: 'instant' });
  return true;
}

export function scrollStop(_: Element[], { index }: { index: number }): ScrollStop | null {
  const { holder, box } = listed.areas[index] ?? {};
  if (!holder?.isConnected || !box) return null;
  const roots = listed.selectors?.length ? styleRoots() : [];
  return {
    room: scrollRoom(box),
    shows: { width: box.clientWidth, height: box.clientHeight },
    area: areaOf(holder),
    markup: markupDigest(),
    showsFaded: faded.some(isInWindow),
    showsTouched: listed.selectors?.some((selector) => matching(selector, roots)?.some(isInWindow)) ?? true,
  };
}
