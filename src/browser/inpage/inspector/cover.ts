import { type Box, isEmpty, overlap, samplePoints, viewportBox, viewportCoverage } from './box.ts';
import { isOpaque } from './paint.ts';
import { holds, lineage, stackAt } from './tree.ts';

const WHOLE_VIEWPORT = 0.9;

export function pinnedAncestor(element: Element): Element | undefined {
  return lineage(element).find((one) => /fixed|sticky/.test(getComputedStyle(one).position));
}

/** What is painted over the element at a point. */
function above(element: Element, [x, y]: [number, number]): Element[] {
  const stack = stackAt(x, y);
  const depth = stack.findIndex((one) => holds(element, one));
  return depth < 0 ? [] : stack.slice(0, depth).filter((one) => !holds(one, element));
}

function scrollsFreeOf(element: Element, cover: Element): boolean {
  const pinned = pinnedAncestor(cover);
  if (!pinned || holds(pinned, element) || viewportCoverage(pinned) >= WHOLE_VIEWPORT) return false;
  return !pinnedAncestor(element) && lineage(element).some((one) => one.scrollHeight > one.clientHeight + 1);
}

/** The opaque element that hides all of `box` wherever the page is scrolled to. */
export function opaqueCover(element: Element, box: Box): Element | undefined {
  const inView = overlap(box, viewportBox());
  if (isEmpty(inView)) {
    const screen = stackAt(innerWidth / 2, innerHeight / 2).find(
      (one) => isOpaque(one) && viewportCoverage(one) >= 0.99 && getComputedStyle(one).position === 'fixed',
    );
    const isBackground = screen && !(Number(getComputedStyle(screen).zIndex) > 0);
    return screen && !isBackground && !holds(screen, element) && !pinnedAncestor(element) ? screen : undefined;
  }
  let cover: Element | undefined;
  for (const point of samplePoints(inView)) {
    cover = above(element, point).find((one) => isOpaque(one) && !scrollsFreeOf(element, one));
    if (!cover) return undefined;
  }
  return cover;
}

/** The outermost part of a cover that is foreign to the element: the overlay, not a span within it. */
export function overlayAround(cover: Element, element: Element): Element {
  const foreign = lineage(cover).filter((one) => !holds(one, element));
  return foreign.findLast((one) => /fixed|absolute|sticky/.test(getComputedStyle(one).position)) ?? cover;
}
