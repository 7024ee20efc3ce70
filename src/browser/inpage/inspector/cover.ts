import { type Box, isEmpty, overlap, samplePoints, viewportBox, viewportCoverage } from './box.ts';
import { heightOf, layersAt, withEverythingSolid } from './layers.ts';
import { isOpaque } from './paint.ts';
import { DIRECTIONS, type Direction, frameOf, middleOf, scrollersBetween, staysPut, travelOf } from './scrollers.ts';
import { containsElement, lineage, stackAt } from './tree.ts';

const WHOLE_VIEWPORT = 0.9;
/** Nothing can be read through a narrower slit. */
const LEAST_GAP = 6;
const MOST_BARS = 20;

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

/** The whole bar, or the frozen cell, of which a cover is a part. */
export function barOf(cover: Element, element: Element): Element {
  const pinned = pinnedAncestor(cover);
  return pinned && !containsElement(pinned, element) ? pinned : overlayAround(cover, element);
}

/** Whether scrolling one way brings the middle of `box` from under a cover, to a place in its pane that no other bar takes. */
function clearsTowards(direction: Direction, element: Element, box: Box, cover: Element): boolean {
  const { axis, sign, edge } = direction;
  const between = scrollersBetween(element, cover, axis);
  const outermost = between.findLastIndex((one) => travelOf(one, direction) > 0);
  if (outermost < 0) return false;
  const travel = between.reduce((sum, one) => sum + travelOf(one, direction), 0);
  const frame = between.slice(outermost).map(frameOf).reduce(overlap);
  const [x, y] = [(box.left + box.right) / 2, (box.top + box.bottom) / 2];
  const stack = stackAt(x, y);
  const depth = stack.findIndex((one) => containsElement(element, one));
  const backdrops = depth < 0 ? [] : stack.slice(depth);
  const isBar = (one: Element) =>
    !backdrops.includes(one) &&
    !containsElement(one, element) &&
    isOpaque(one) &&
    heightOf(one) >= heightOf(element) &&
    between.every((scroller) => staysPut(one, scroller, axis));
  for (let bar: Element | undefined = cover, passed = 0; bar; passed++) {
    const end: number = bar.getBoundingClientRect()[edge];
    const next = end + sign * LEAST_GAP;
    if (sign * (end - middleOf(box, axis)) >= travel || sign * (next - frame[edge]) > 0 || passed > MOST_BARS)
      return false;
    bar = (axis.start === 'top' ? stackAt(x, next) : stackAt(next, y)).find(isBar);
  }
  return true;
}

function scrollsFreeOf(element: Element, box: Box, cover: Element): boolean {
  const pinned = pinnedAncestor(cover);
  if (pinned && !containsElement(pinned, element) && viewportCoverage(pinned) >= WHOLE_VIEWPORT) return false;
  return DIRECTIONS.some((direction) => clearsTowards(direction, element, box, cover));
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
