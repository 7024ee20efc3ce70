import { type Box, isEmpty } from './box.ts';
import { whyClipped } from './clipping.ts';
import { opaqueCover, overlayAround } from './cover.ts';
import { handleOf } from './naming.ts';
import { FAINTEST, opacityOf, ownOpacity, standsOut, whyInkless } from './paint.ts';
import { lineage, renderedChildren } from './tree.ts';

/** Why a person cannot see or use an element. */
export interface ElementObstacle {
  kind: 'hidden' | 'transparent' | 'clipped' | 'covered' | 'disabled' | 'unfit';
  reason: string;
}

const subject = (culprit: Element, element: Element): string =>
  culprit === element ? 'it' : `its ancestor ${handleOf(culprit)}`;

function whyUnrendered(element: Element): string | undefined {
  const line = lineage(element);
  const boxed = line.find((one) => getComputedStyle(one).display !== 'contents') ?? element;
  const { visibility } = getComputedStyle(element);
  if (boxed.checkVisibility() && visibility === 'visible') return undefined;

  const undisplayed = line.findLast((one) => getComputedStyle(one).display === 'none');
  if (undisplayed) {
    const how = undisplayed.hasAttribute('hidden') ? 'the hidden attribute' : 'display: none';
    return `${subject(undisplayed, element)} has ${how}`;
  }
  const invisible = line.findLast((one) => getComputedStyle(one).visibility !== 'visible');
  if (invisible && visibility !== 'visible') return `${subject(invisible, element)} has visibility: ${visibility}`;
  const folded = line.find((one) => one.matches('details:not([open])'));
  return folded ? `it is inside the closed ${handleOf(folded)}` : 'it is not rendered';
}

function obstacleAt(element: Element, box: Box, isText: boolean): ElementObstacle | undefined {
  if (isEmpty(box)) {
    const size = `${Math.round(box.right - box.left)}×${Math.round(box.bottom - box.top)}`;
    return { kind: 'clipped', reason: `it has no size (${size} px)` };
  }
  const clipped = whyClipped(element, box);
  if (clipped) return { kind: 'clipped', reason: clipped };
  if (opacityOf(element) < FAINTEST) {
    const faintest = lineage(element).reduce((one, other) => (ownOpacity(other) < ownOpacity(one) ? other : one));
    return { kind: 'transparent', reason: `${subject(faintest, element)} has opacity ${ownOpacity(faintest)}` };
  }
  const inkless = isText && whyInkless(element, box);
  if (inkless) return { kind: 'transparent', reason: inkless };
  const cover = opaqueCover(element, box);
  return cover && { kind: 'covered', reason: `it is covered by ${handleOf(overlayAround(cover, element))}` };
}

/** Why a person cannot read the text at `box`, which `element` holds; undefined if they can. */
export function whyUnreadable(element: Element, box: Box): ElementObstacle | undefined {
  const unrendered = whyUnrendered(element);
  return unrendered ? { kind: 'hidden', reason: unrendered } : obstacleAt(element, box, true);
}

export function textBox(node: Node, start?: number, end?: number): Box {
  const range = new Range();
  range.selectNodeContents(node);
  if (start !== undefined && end !== undefined) {
    range.setStart(node, start);
    range.setEnd(node, end);
  }
  return range.getBoundingClientRect();
}

function showsContent(element: Element): boolean {
  return [...renderedChildren(element)].some((child) =>
    child instanceof Element ? !whyUnseen(child) : child instanceof Text && !whyUnreadable(element, textBox(child)),
  );
}

/** Why a person cannot see the element, even by scrolling; undefined if they can. */
export function whyUnseen(element: Element): ElementObstacle | undefined {
  const unrendered = whyUnrendered(element);
  if (unrendered) return { kind: 'hidden', reason: unrendered };
  const box = element.getBoundingClientRect();
  // A wrapper of floating or positioned content has no size of its own, yet is in plain view.
  if (isEmpty(box) && showsContent(element)) return undefined;
  const onlyText = element.childElementCount === 0 && Boolean(element.textContent?.trim()) && !standsOut(element);
  // Text can be shrunk or indented out of a box that stays where it is.
  const laysOutText = onlyText && !element.shadowRoot && !element.matches('textarea, option');
  return obstacleAt(element, laysOutText ? textBox(element) : box, onlyText);
}

/** A link that is only an icon has no size while the icon's font cannot be had, and still takes the keyboard. */
export const isBareIconLink = (element: Element): boolean =>
  element.matches('a[href]:has(> i:empty, > span:empty)') &&
  !whyUnrendered(element) &&
  !element.textContent?.trim() &&
  isEmpty(element.getBoundingClientRect());
