import { barOf } from './cover.ts';
import { DIRECTIONS, type Direction, middleOf, scrollersBetween } from './scrollers.ts';
import { containsElement, lineage, stackAt } from './tree.ts';

/** Enough for a header, a footer and two frozen columns in each of two nested panes. */
const MOST_PLACES = 60;
/** How far beyond a bar the middle goes of an element that does not fit between two. */
const MARGIN = 8;

type ScrollPlace = ScrollToOptions[];

/** What lies over an element's middle; nothing where it has been scrolled out of its pane. */
function barOver(element: Element): Element | undefined {
  const { left, top, width, height } = element.getBoundingClientRect();
  const stack = stackAt(left + width / 2, top + height / 2);
  const depth = stack.findIndex((one) => containsElement(element, one));
  return depth > 0 ? barOf(stack[0] as Element, element) : undefined;
}

/** Moves the element's middle `beyond` a bar's edge. What one box cannot scroll, the next does. */
function moveBeyond(element: Element, bar: Element, { axis, sign, edge }: Direction, beyond: number, boxes: Element[]) {
  for (const scroller of boxes) {
    const goal = bar.getBoundingClientRect()[edge] + sign * beyond;
    scroller.scrollBy({ [axis.start]: middleOf(element.getBoundingClientRect(), axis) - goal, behavior: 'instant' });
  }
}

/** Each way to scroll an element from under the bar that it is under now. */
function escapesOf(element: Element): (() => void)[] {
  const bar = barOver(element);
  if (!bar) return [];
  const box = element.getBoundingClientRect();
  return DIRECTIONS.flatMap((direction) => {
    const { axis } = direction;
    const boxes = scrollersBetween(element, bar, axis);
    const whole = (box[axis.end] - box[axis.start]) / 2 + 1;
    return [boxes, ...(boxes.length > 1 ? [boxes.toReversed()] : [])].flatMap((order) =>
      [whole, Math.min(whole, MARGIN)].map((beyond) => () => moveBeyond(element, bar, direction, beyond, order)),
    );
  });
}

/** Scrolls an element from under one bar after another until it `isClear`. If it never is, nothing has moved. */
export function scrollClear(element: Element, isClear: () => boolean): boolean {
  const line = lineage(element);
  const here = (): ScrollPlace => line.map(({ scrollLeft, scrollTop }) => ({ left: scrollLeft, top: scrollTop }));
  const goTo = (place: ScrollPlace) => {
    for (const [at, one] of line.entries()) one.scrollTo({ ...place[at], behavior: 'instant' });
  };
  const start = here();
  const places = new Map([[JSON.stringify(start), start]]);
  for (const place of places.values()) {
    goTo(place);
    for (const move of places.size < MOST_PLACES ? escapesOf(element) : []) {
      goTo(place);
      move();
      if (isClear()) return true;
      places.set(JSON.stringify(here()), here());
    }
  }
  goTo(start);
  return false;
}
