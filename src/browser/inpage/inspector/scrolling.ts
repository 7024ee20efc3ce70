import { type Box, isEmpty, overlap, viewportBox } from './box.ts';
import { whyClipped } from './clipping.ts';
import { pinnedAncestor } from './cover.ts';
import { layersAt } from './layers.ts';
import { FAINTEST, opacityOf } from './paint.ts';
import { scrollersOf, travelOf, UPWARDS } from './scrollers.ts';

/** The page gets this long to notice one scroll before the next. */
const DWELL_MS = 150;

const visited = new WeakSet<Element>();
let scrolledAt = -Infinity;

function mayBeCovered(element: Element, box: Box): boolean {
  const up = scrollersOf(element, UPWARDS.axis).reduce((sum, one) => sum + travelOf(one, UPWARDS), 0);
  const atPageEnd = { ...box, top: box.top - up, bottom: box.bottom - up };
  const isBar = (layer: Element) => pinnedAncestor(layer) && layer.getBoundingClientRect().top > 0;
  return !layersAt(element, box).every(pinnedAncestor) || layersAt(element, atPageEnd).some(isBar);
}

/** Scrolls to an element that cannot be judged from afar: it may appear once it is near, or lie under something. */
export function scrollToJudge(element: Element): void {
  const box = element.getBoundingClientRect();
  if (!isEmpty(overlap(box, viewportBox())) || !element.checkVisibility()) return;
  const isDeferred = !element.checkVisibility({ contentVisibilityAuto: true });
  // A script can scroll a clipped box, and a person cannot.
  if (!isDeferred && whyClipped(element, box)) return;
  const isFaded = opacityOf(element) < FAINTEST || getComputedStyle(element).visibility !== 'visible';
  const mayAppear = (isDeferred || isFaded) && !visited.has(element) && performance.now() - scrolledAt > DWELL_MS;
  if (!mayAppear && (isFaded || !mayBeCovered(element, box))) return;
  visited.add(element);
  scrolledAt = performance.now();
  element.scrollIntoView({ block: 'center', inline: 'nearest', behavior: 'instant' });
}
