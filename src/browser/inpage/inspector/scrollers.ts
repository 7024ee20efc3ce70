// The boxes that a person can scroll, and what moves when they do.
import { type Box, viewportBox } from './box.ts';
import { scrollableArea } from './clipping.ts';
import { containsElement, lineage } from './tree.ts';

const DOWN = { start: 'top', end: 'bottom', overflow: 'overflowY' } as const;
const ACROSS = { start: 'left', end: 'right', overflow: 'overflowX' } as const;
export type Axis = typeof DOWN | typeof ACROSS;

/** One way that scrolling can move an element over the screen. */
export interface Direction {
  axis: Axis;
  sign: 1 | -1;
  /** The edge of a box that faces this way. */
  edge: keyof Box;
}

export const UPWARDS: Direction = { axis: DOWN, sign: -1, edge: 'top' };
export const DIRECTIONS: Direction[] = [
  { axis: DOWN, sign: 1, edge: 'bottom' },
  UPWARDS,
  { axis: ACROSS, sign: 1, edge: 'right' },
  { axis: ACROSS, sign: -1, edge: 'left' },
];

export const middleOf = (box: Box, { start, end }: Axis): number => (box[start] + box[end]) / 2;

/** The scrolling boxes around an element, innermost first. */
export function scrollersOf(element: Element, { overflow }: Axis): Element[] {
  const scrolls = (one: Element) =>
    one === document.scrollingElement || /auto|scroll/.test(getComputedStyle(one)[overflow]);
  return lineage(element).slice(1).filter(scrolls);
}

/** Where a scrolling box shows its content. */
export function frameOf(scroller: Element): Box {
  if (scroller === document.scrollingElement) return viewportBox();
  const { x, y } = scroller.getBoundingClientRect();
  const [left, top] = [x + scroller.clientLeft, y + scroller.clientTop];
  return { left, top, right: left + scroller.clientWidth, bottom: top + scroller.clientHeight };
}

/** How far a scrolling box can still move its content in a direction. */
export function travelOf(scroller: Element, { axis, sign }: Direction): number {
  const frame = frameOf(scroller);
  const whole = scrollableArea(scroller, frame, true, true);
  return sign > 0 ? frame[axis.start] - whole[axis.start] : whole[axis.end] - frame[axis.end];
}

/** Whether an element keeps its place on the screen while a box is scrolled along an axis. */
export function staysPut(element: Element, scroller: Element, axis: Axis): boolean {
  const line = lineage(element);
  if (!line.includes(scroller)) return true;
  const hasRoom = (one: Element) => DIRECTIONS.some((way) => way.axis === axis && travelOf(one, way) > 0);
  return line.slice(0, line.indexOf(scroller)).some((one) => {
    const style = getComputedStyle(one);
    if (style.position === 'absolute' && scroller !== document.scrollingElement) {
      const anchor = (one as HTMLElement).offsetParent;
      return Boolean(anchor && !containsElement(scroller, anchor));
    }
    if (style.position !== 'sticky') return style.position === 'fixed';
    const sticks = style[axis.start] !== 'auto' || style[axis.end] !== 'auto';
    return sticks && scrollersOf(one, axis).find(hasRoom) === scroller;
  });
}

/** The boxes whose scrolling moves an element and leaves its cover where it is, innermost first. */
export const scrollersBetween = (element: Element, cover: Element, axis: Axis): Element[] =>
  scrollersOf(element, axis).filter((one) => staysPut(cover, one, axis) && !staysPut(element, one, axis));
