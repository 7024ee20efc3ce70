import type { Rect } from '../../../../core/comparison.ts';
import { DEV_TOOL_ELEMENTS } from '../../../../core/dev-tools.ts';
import { mutationCount } from '../activity.ts';
import { allElements, lineage, ownText } from '../tree.ts';

/** The window, a pane or a frame that has more than it shows. */
export interface Scroller {
  /** The same on both sides. It is empty for the window. */
  name: string;
  /** It holds only the rows that are in view. */
  isVirtual: boolean;
}

/** Where a scroller stands. */
export interface ScrollStop {
  top: number;
  left: number;
  /** How far it can go from its start, and how much it shows. */
  room: { down: number; across: number };
  shows: { width: number; height: number };
  /** Its place on the page. */
  area: Rect;
  mutations: number;
  /** Something in view is transparent or pinned, so it may look otherwise here than in the picture of the whole page. */
  mayDiffer: boolean;
}

/** Less than this is a rounding of line heights. */
const LEAST_ROOM = 4;
const MOST_WATCHED = 200;

let listed: { holder: Element; box: Element }[] = [];
let watched: Element[] = [];

const rootOf = (page: Document): Element => page.scrollingElement ?? page.documentElement;

export function scrollRoom(box: Element): ScrollStop['room'] {
  const [down, across] = [box.scrollHeight - box.clientHeight, box.scrollWidth - box.clientWidth];
  if (down < LEAST_ROOM && across < LEAST_ROOM) return { down: 0, across: 0 };
  const { body } = box.ownerDocument;
  const isRoot = box === rootOf(box.ownerDocument);
  // The body's overflow is the window's, unless the root has one of its own.
  const isHandedUp = getComputedStyle(box.ownerDocument.documentElement).overflow === 'visible';
  if (box === body && !isRoot && isHandedUp) return { down: 0, across: 0 };
  const { overflowX, overflowY } = getComputedStyle(isRoot && isHandedUp && body ? body : box);
  const within = (room: number, overflow: string) =>
    room >= LEAST_ROOM && (isRoot ? !/hidden|clip/.test(overflow) : /auto|scroll/.test(overflow)) ? room : 0;
  return { down: within(down, overflowY), across: within(across, overflowX) };
}

function isVirtual(box: Element): boolean {
  if (box.scrollHeight < 3 * box.clientHeight) return false;
  const rows = allElements(box).filter((one) => one.matches('img, svg, canvas, video, iframe') || ownText(one).trim());
  const top = box === rootOf(box.ownerDocument) ? 0 : box.getBoundingClientRect().top;
  const edges = rows
    .map((one) => one.getBoundingClientRect().top - top + box.scrollTop)
    .sort((one, other) => one - other);
  const gaps = [...edges, box.scrollHeight].map((edge, at) => edge - (edges[at - 1] ?? 0));
  return edges.length >= 5 && gaps.some((gap) => gap > Math.max(2 * box.clientHeight, box.scrollHeight / 2));
}

function isClosedDrawer(element: Element): boolean {
  const { left, right, top, bottom } = element.getBoundingClientRect();
  const isOutside = right <= 0 || left >= innerWidth || bottom <= 0 || top >= innerHeight;
  return isOutside && getComputedStyle(element).position === 'fixed';
}

/** Lists what can be scrolled outside the `masked` elements. `scrollTo` takes a place in that list. */
export function scrollers(masked: Element[]): Scroller[] {
  const isLeftOut = (holder: Element) =>
    lineage(holder).some((one) => masked.includes(one) || one.matches(DEV_TOOL_ELEMENTS) || isClosedDrawer(one));
  const boxOf = (holder: Element) => {
    const inner = holder instanceof HTMLIFrameElement && holder.contentDocument;
    return inner ? rootOf(inner) : holder;
  };
  const root = rootOf(document);
  const elements = allElements();
  listed = [root, ...elements.filter((one) => one !== root && !one.matches('select, input'))]
    .map((holder) => ({ holder, box: boxOf(holder) }))
    .filter(({ box }) => box && Object.values(scrollRoom(box)).some(Boolean))
    .filter(
      ({ holder }) =>
        holder.checkVisibility({ visibilityProperty: true }) && holder.clientHeight > 0 && !isLeftOut(holder),
    );
  const counts = new Map<string, number>();
  watched = [];
  return listed.map(({ holder, box }) => {
    const name = holder === root ? '' : holder.localName + (/^[a-z-]+$/i.test(holder.id) ? `#${holder.id}` : '');
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    return { name: count > 1 ? `${name} ${count}` : name, isVirtual: isVirtual(box) };
  });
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
  const { opacity, position, animationTimeline } = getComputedStyle(element) as CSSStyleDeclaration & {
    animationTimeline: string;
  };
  return (
    element.checkVisibility() && (opacity === '0' || position === 'sticky' || /view|scroll/.test(animationTimeline))
  );
}

/** Scrolls one of the listed boxes, if it is told where to, and says where it stands. Null once it has left the page. */
export function scrollTo(
  _: Element[],
  { index, to }: { index: number; to?: { top: number; left: number } },
): ScrollStop | null {
  const { holder, box } = listed[index] ?? {};
  if (!holder?.isConnected || !box) return null;
  const isWindow = holder === rootOf(document);
  if (to && !isWindow) holder.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
  // From right to left, and in a list that starts at its bottom, the offsets are negative.
  const { direction, flexDirection } = getComputedStyle(box);
  const [down, across] = [flexDirection === 'column-reverse' ? -1 : 1, direction === 'rtl' ? -1 : 1];
  if (to) box.scrollTo({ top: to.top * down, left: to.left * across, behavior: 'instant' });
  if (isWindow && to?.top === 0) watched = allElements().filter(waitsForScrolling).slice(0, MOST_WATCHED);
  const isInView = ({ top, bottom, height }: DOMRect) => height > 0 && top < innerHeight && bottom > 0;
  return {
    top: Math.round(Math.abs(box.scrollTop)),
    left: Math.round(Math.abs(box.scrollLeft)),
    room: scrollRoom(box),
    shows: { width: box.clientWidth, height: box.clientHeight },
    area: areaOf(holder),
    mutations: mutationCount(),
    mayDiffer: isWindow && watched.some((one) => isInView(one.getBoundingClientRect())),
  };
}
