import { mutationCount } from './activity.ts';
import { area, overlap, samplePoints, viewportBox, viewportCoverage } from './box.ts';
import { overlayAround, pinnedAncestor } from './cover.ts';
import { CONTROLS, handleOf } from './naming.ts';
import { scrollClear } from './scroll-clear.ts';
import { DIRECTIONS, frameOf, scrollersOf } from './scrollers.ts';
import type { ElementObstacle } from './sight.ts';
import { containsElement, lineage, stackAt } from './tree.ts';

export interface ClickTarget {
  obstacle?: ElementObstacle;
  /** Where to point, from the element's corner, when its middle is taken. */
  position?: { x: number; y: number };
}

/** Given no point, Playwright would scroll all of such an element into its pane, and perhaps back under a bar. */
function jutsOutOfPane(element: Element): boolean {
  const box = element.getBoundingClientRect();
  return DIRECTIONS.some(({ axis, sign, edge }) =>
    scrollersOf(element, axis).some(
      (one) => one !== document.scrollingElement && sign * (box[edge] - frameOf(one)[edge]) > 1,
    ),
  );
}

function aimFromHere(element: Element): ClickTarget {
  const receiver = element.closest('button, a, [role=button], [role=link]') ?? element;
  const fragments = [...element.getClientRects()].map((box) => overlap(box, viewportBox()));
  const box = fragments.find((fragment) => area(fragment) > 0);
  if (!box) return { obstacle: { kind: 'clipped', reason: 'it cannot be scrolled into view' } };
  const points = samplePoints(box);
  const tops = points.map(([x, y]) => stackAt(x, y)[0]);
  const free = tops.findIndex((top) => top && containsElement(receiver, top));
  const [x = 0, y = 0] = points[free] ?? [];
  const { left, top } = element.getBoundingClientRect();
  if (free >= 0) return free === 0 && !jutsOutOfPane(element) ? {} : { position: { x: x - left, y: y - top } };

  const [cover] = tops;
  if (cover && !containsElement(cover, element)) {
    return { obstacle: { kind: 'covered', reason: `it is covered by ${handleOf(overlayAround(cover, element))}` } };
  }
  const inert = lineage(element).find((one) => one.hasAttribute('inert'));
  if (inert) return { obstacle: { kind: 'disabled', reason: `${handleOf(inert)} is inert` } };
  const isDeaf = getComputedStyle(element).pointerEvents === 'none';
  const reason = isDeaf ? 'it has pointer-events: none' : `${handleOf(cover ?? element)} takes its clicks`;
  return { obstacle: { kind: isDeaf ? 'disabled' : 'covered', reason } };
}

/** How things lay when scrolling last failed to free each element. */
const deadEnds = new WeakMap<Element, string>();

function situationOf(element: Element): string {
  const box = element.getBoundingClientRect();
  const [cover] = stackAt(box.left + box.width / 2, box.top + box.height / 2);
  const room = lineage(element).map(({ scrollWidth, scrollHeight }) => [scrollWidth, scrollHeight]);
  return JSON.stringify([mutationCount(), box, cover?.getBoundingClientRect(), room]);
}

/** Where a pointer can reach the element, scrolling as a person would to get it from under sticky bars. */
export function aimAt(element: Element): ClickTarget {
  let aim = aimFromHere(element);
  // To scroll in vain at every look would keep the page from ever being still.
  if (!aim.obstacle || deadEnds.get(element) === situationOf(element)) return aim;
  for (const block of ['center', 'end', 'start'] as const) {
    element.scrollIntoView({ block, inline: 'nearest', behavior: 'instant' });
    aim = aimFromHere(element);
    if (!aim.obstacle) return aim;
  }
  element.scrollIntoView({ block: 'center', inline: 'center', behavior: 'instant' });
  const isClear = () => !aimFromHere(element).obstacle;
  if (isClear() || scrollClear(element, isClear)) return aimFromHere(element);
  deadEnds.set(element, situationOf(element));
  return aim;
}

/** A keyboard reaches a field under its own placeholder or a drop-down, but not one behind an overlay. */
export function whyShutOff(field: Element): ElementObstacle | undefined {
  const { obstacle } = aimAt(field);
  if (!obstacle) return undefined;
  if (lineage(field).some((one) => one.hasAttribute('inert'))) return obstacle;
  const { left, top, width, height } = field.getBoundingClientRect();
  const [cover] = stackAt(left + width / 2, top + height / 2);
  if (!cover || containsElement(cover, field) || cover.closest('label')) return undefined;
  const overlay = overlayAround(cover, field);
  const pinned = pinnedAncestor(cover);
  const isDropDown = Boolean(cover.closest('[role=listbox], [role=menu], ul')) && viewportCoverage(overlay) < 0.25;
  const isLarge = area(overlay.getBoundingClientRect()) > 4 * width * height && !cover.matches(CONTROLS);
  return !isDropDown && (isLarge || (pinned && !containsElement(pinned, field))) ? obstacle : undefined;
}
