import { type Box, isEmpty, overlap, samplePoints, viewportBox, viewportCoverage } from './box.ts';
import { heightOf, layersAt, withEverythingSolid } from './layers.ts';
import { isOpaque } from './paint.ts';
import { containsElement, lineage, stackAt } from './tree.ts';

const WHOLE_VIEWPORT = 0.9;

export function pinnedAncestor(element: Element): Element | undefined {
  return lineage(element).find((one) => /fixed|sticky/.test(getComputedStyle(one).position));
}

/** What is painted over the element at a point. */
function above(element: Element, [x, y]: [number, number]): Element[] {
  const stack = stackAt(x, y);
  const depth = stack.findIndex((one) => containsElement(element, one));
  if (depth < 0) {
    // A modal makes the rest of the page inert, which no hit test finds. Its backdrop is hit as the modal itself.
    const spot = { left: x - 1, top: y - 1, right: x + 1, bottom: y + 1 };
    const modal = stack.find((one) => one.matches(':modal') && !containsElement(one, element));
    return stack.filter(
      (one) => modal && containsElement(modal, one) && !isEmpty(overlap(one.getBoundingClientRect(), spot)),
    );
  }
  // An ancestor is hit first for its ::after too, but its background lies on top only of what is sunk below it.
  const isSunk = lineage(element).some((one) => Number(getComputedStyle(one).zIndex) < 0);
  return stack
    .slice(0, depth)
    .filter((one) => !containsElement(one, element) || (isSunk && !one.matches('html, body')));
}

/** How far scrolling can still move an element up the screen, and down it. */
export function travelOf(element: Element): { up: number; down: number } {
  const scrolls = (one: Element) =>
    one === document.scrollingElement || /auto|scroll/.test(getComputedStyle(one).overflowY);
  const scrollers = lineage(element).filter(scrolls);
  return {
    up: scrollers.reduce((sum, one) => sum + one.scrollHeight - one.clientHeight - one.scrollTop, 0),
    down: scrollers.reduce((sum, one) => sum + one.scrollTop, 0),
  };
}

function scrollsFreeOf(element: Element, box: Box, cover: Element): boolean {
  const pinned = pinnedAncestor(cover);
  if (!pinned || containsElement(pinned, element) || viewportCoverage(pinned) >= WHOLE_VIEWPORT) return false;
  // What is pinned itself moves only within its own scrolling box.
  const holder = pinnedAncestor(element);
  const pageTravel = holder ? travelOf(document.documentElement) : { up: 0, down: 0 };
  const { up, down } = travelOf(element);
  const { top, bottom } = cover.getBoundingClientRect();
  const middle = (box.top + box.bottom) / 2;
  const clearsAbove = top > 0 && middle - (up - pageTravel.up) < top;
  return clearsAbove || (bottom < innerHeight && middle + (down - pageTravel.down) > bottom);
}

function coverInView(element: Element, box: Box): Element | undefined {
  let cover: Element | undefined;
  for (const point of samplePoints(box)) {
    cover = above(element, point).find((one) => isOpaque(one) && !scrollsFreeOf(element, box, one));
    if (!cover) return undefined;
  }
  return cover;
}

/** The opaque element that hides all of `box` wherever the page is scrolled to. */
export function opaqueCover(element: Element, box: Box): Element | undefined {
  const inView = overlap(box, viewportBox());
  if (isEmpty(inView)) {
    const screen = stackAt(innerWidth / 2, innerHeight / 2).find(
      (one) => isOpaque(one) && viewportCoverage(one) >= 0.99 && getComputedStyle(one).position === 'fixed',
    );
    const isBackground = screen && heightOf(screen) <= heightOf(element);
    return screen && !isBackground && !containsElement(screen, element) && !pinnedAncestor(element)
      ? screen
      : undefined;
  }
  const layers = layersAt(element, inView);
  const letsClicksThrough = (one: Element) => getComputedStyle(one).pointerEvents === 'none';
  const find = () => coverInView(element, inView);
  return layers.length > 0 && [element, ...layers].some(letsClicksThrough) ? withEverythingSolid(find) : find();
}

/** The outermost part of a cover that is foreign to the element: the overlay, not a span within it. */
export function overlayAround(cover: Element, element: Element): Element {
  const foreign = lineage(cover).filter((one) => !containsElement(one, element));
  return foreign.findLast((one) => /fixed|absolute|sticky/.test(getComputedStyle(one).position)) ?? cover;
}
