import { DEV_TOOL_ELEMENTS } from '../../../../core/dev-tools.ts';
import type { Touched } from '../../../../core/touched.ts';
import { pinnedAncestor } from '../cover.ts';
import { allElements, lineage, ownText } from '../tree.ts';
import { atRest } from './matching.ts';
import { isDrawn, mayBeAnywhere, touchedElements, touchedPage } from './touched-parts.ts';

/** The window, a pane or a frame that has more than it shows. */
export interface ScrollArea {
  /** The same on both sides. It is empty for the window. */
  name: string;
  /** It holds only the rows that are in view. */
  isVirtual: boolean;
  /** A touched rule may show in it, where the picture of the page at rest does not. */
  isTouched: boolean;
}

/** What was last listed: each area's element on the page, the box that scrolls, and the selectors of the touched rules. */
export const listed = { areas: [] as { holder: Element; box: Element }[], selectors: [] as string[] | undefined };

/** Less than this is a rounding of line heights. */
const LEAST_ROOM = 4;

export const rootOf = (page: Document): Element => page.scrollingElement ?? page.documentElement;

export function scrollRoom(box: Element): Record<'down' | 'across', number> {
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

/** Lists what can be scrolled outside the `masked` elements, and says how far down and across the touched rules reach. */
export function scrollAreas(
  masked: Element[],
  touched: Touched,
): { areas: ScrollArea[]; reach: { x: number; y: number } } {
  const isLeftOut = (holder: Element) =>
    lineage(holder).some((one) => masked.includes(one) || one.matches(DEV_TOOL_ELEMENTS) || isClosedDrawer(one));
  const boxOf = (holder: Element) => {
    const inner = holder instanceof HTMLIFrameElement && holder.contentDocument;
    return inner ? rootOf(inner) : holder;
  };
  const root = rootOf(document);
  listed.areas = [root, ...allElements().filter((one) => one !== root && !one.matches('select, input'))]
    .map((holder) => ({ holder, box: boxOf(holder) }))
    .filter(({ box }) => box && Object.values(scrollRoom(box)).some(Boolean))
    .filter(
      ({ holder }) =>
        holder.checkVisibility({ visibilityProperty: true }) && holder.clientHeight > 0 && !isLeftOut(holder),
    );

  const page = touchedPage(touched);
  const [elements, isAnywhere] = [touchedElements(page), mayBeAnywhere(page)];
  listed.selectors = isAnywhere ? undefined : [...new Set(page.parts.map(({ selector }) => atRest(selector)))];
  const above = new Set(elements.flatMap(lineage));
  // A script may give an element its class, or make it, only once it is scrolled to.
  const mayComeLater =
    page.parts.some((part) => part.elements?.length === 0) ||
    elements.some((one) => one.checkVisibility() && (!isDrawn(one) || pinnedAncestor(one)));
  const counts = new Map<string, number>();
  const areas = listed.areas.map(({ holder, box }) => {
    const name = holder === root ? '' : holder.localName + (/^[a-z-]+$/i.test(holder.id) ? `#${holder.id}` : '');
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    const isTouched = isAnywhere || (holder === root ? mayComeLater : above.has(box));
    return { name: count > 1 ? `${name} ${count}` : name, isVirtual: isVirtual(box), isTouched };
  });
  const boxes = (isAnywhere ? [root] : elements).map((one) => one.getBoundingClientRect());
  const furthest = (edge: 'right' | 'bottom') => boxes.reduce((most, box) => Math.max(most, box[edge]), 0);
  return { areas, reach: { x: furthest('right') + scrollX, y: furthest('bottom') + scrollY } };
}
