import type { VisualFlaw } from '../../../core/capture.ts';
import { area, type Box, overlap } from './box.ts';
import { contrastOf } from './contrast.ts';
import { pinnedAncestor } from './cover.ts';
import { handleOf } from './naming.ts';
import { FAINTEST, isBrokenPicture, isOpaque, opacityOf } from './paint.ts';
import { textPieces } from './rendered-text.ts';
import { textBox, whyUnreadable } from './sight.ts';
import { allElements, containsElement, lineage, squeeze } from './tree.ts';

const MOST_TEXTS = 1500;
const MOST_OF_A_KIND = 20;
/** Below this even large text is hard to make out. The stricter bar of WCAG is an assertion's job. */
const LEAST_CONTRAST = 2;

interface TextBox {
  element: Element;
  node: Text;
  box: Box;
}

const flaw = (kind: VisualFlaw['kind'], element: Element, said: string): VisualFlaw => ({
  kind,
  element: handleOf(element),
  summary: `${handleOf(element)} ${said}`,
});
const quoted = ({ node }: TextBox): string => `"${squeeze(node.data)}"`;

/** Text that a box cuts off with no ellipsis, and no scrolling, to say that there is more. */
function clipped(passage: TextBox): VisualFlaw[] {
  const { element, box } = passage;
  for (const ancestor of lineage(element).slice(0, -2)) {
    const { overflowX, overflowY, textOverflow, webkitLineClamp, position } = getComputedStyle(ancestor);
    if (/auto|scroll/.test(overflowX + overflowY) || textOverflow === 'ellipsis' || webkitLineClamp !== 'none')
      return [];
    const frame = ancestor.getBoundingClientRect();
    // A line's box is taller than its letters.
    const slack = Number.parseFloat(getComputedStyle(element).fontSize) * 0.3;
    const isCutAcross = overflowX !== 'visible' && (box.right > frame.right + 2 || box.left < frame.left - 2);
    const isCutDown = overflowY !== 'visible' && (box.bottom > frame.bottom + slack || box.top < frame.top - slack);
    if (isCutAcross || isCutDown) return [flaw('clipped_text', element, `has its text cut off: ${quoted(passage)}`)];
    if (/absolute|fixed/.test(position)) return [];
  }
  return [];
}

/** The middle of each of a passage's lines, where the letters are. */
function inkOf({ node }: TextBox): Box[] {
  const range = new Range();
  range.selectNodeContents(node);
  return [...range.getClientRects()].map(({ left, right, top, bottom, height }) => ({
    left,
    right,
    top: top + height / 4,
    bottom: bottom - height / 4,
  }));
}

function overlapping(passages: TextBox[], isShown: (one: TextBox) => boolean): VisualFlaw[] {
  const sorted = passages.toSorted((one, other) => one.box.top - other.box.top);
  const found: VisualFlaw[] = [];
  for (const [index, one] of sorted.entries()) {
    for (let next = index + 1; (sorted[next]?.box.top ?? Infinity) < one.box.bottom; next++) {
      const other = sorted[next] as TextBox;
      if (area(overlap(one.box, other.box)) === 0 || !isShown(one) || !isShown(other)) continue;
      // A dialog or a sticky bar is meant to lie over the page.
      if (pinnedAncestor(one.element) !== pinnedAncestor(other.element)) continue;
      const collides = inkOf(one).some((line) => inkOf(other).some((own) => area(overlap(line, own)) > 24));
      const isShielded = [one, other].some(({ element }, side) =>
        lineage(element).some(
          (layer) =>
            !containsElement(layer, (side ? one : other).element) &&
            isOpaque(layer) &&
            getComputedStyle(layer).position !== 'static',
        ),
      );
      if (collides && !isShielded && one.node.data !== other.node.data) {
        found.push(
          flaw('overlapping_text', one.element, `${quoted(one)} overlaps ${handleOf(other.element)} ${quoted(other)}`),
        );
      }
    }
  }
  return found;
}

function faint(passage: TextBox): VisualFlaw[] {
  const ratio = passage.element.closest(':disabled, [aria-disabled=true]')
    ? undefined
    : contrastOf(passage.element, passage.box);
  if (ratio === undefined || ratio >= LEAST_CONTRAST) return [];
  return [flaw('low_contrast', passage.element, `has a contrast of ${ratio.toFixed(1)} to 1: ${quoted(passage)}`)];
}

function sideways(elements: Element[]): VisualFlaw[] {
  const { scrollWidth, clientWidth } = document.scrollingElement ?? document.documentElement;
  const scrolls = [document.documentElement, document.body].every(
    (one) => !/hidden|clip/.test(getComputedStyle(one).overflowX),
  );
  if (!scrolls || scrollWidth <= clientWidth + 1) return [];
  const widest =
    elements.find((one) => one.getBoundingClientRect().right + scrollX >= scrollWidth - 1) ?? document.body;
  const summary = `The page scrolls sideways by ${scrollWidth - clientWidth} px, because of ${handleOf(widest)}`;
  return [{ kind: 'sideways_overflow', element: 'html', summary }];
}

function brokenImages(elements: Element[]): VisualFlaw[] {
  // A tracking pixel often answers with no picture, and is not there to be seen.
  const isMeantToShow = (one: Element) => !/^[01]$/.test(one.getAttribute('width') ?? '') && one.checkVisibility();
  const broken = elements.filter(isBrokenPicture).filter(isMeantToShow);
  return broken.map((image) => {
    const { pathname } = new URL(image.currentSrc);
    return {
      ...flaw('broken_image', image, `does not show its picture, ${pathname.slice(0, 100)}`),
      element: pathname.slice(0, 100),
    };
  });
}

/** What is visibly wrong with the page, outside the `masked` elements. */
export function flaws(masked: Element[]): VisualFlaw[] {
  if (!document.body) return [];
  const pieces = textPieces(document.body, { leftOut: new Set(masked) }).filter(({ node }) => node?.data.trim());
  const drawn = pieces
    .slice(0, MOST_TEXTS)
    .map(({ element, node }) => ({ element, node, box: textBox(node as Text) }) as TextBox);
  // Finding what hides a text is slow, so it is asked only of the suspects.
  const obstacles = new Map<TextBox, ReturnType<typeof whyUnreadable>>();
  const obstacleOf = (one: TextBox) =>
    (obstacles.has(one) ? obstacles : obstacles.set(one, whyUnreadable(one.element, one.box))).get(one);
  const isShown = (one: TextBox) => !obstacleOf(one);
  // Text in its background's colour is unreadable, and that is the flaw.
  const isInked = (one: TextBox) =>
    isShown(one) || (obstacleOf(one)?.kind === 'transparent' && opacityOf(one.element) >= FAINTEST);
  const elements = allElements(document.body);
  const kinds = [
    drawn.flatMap((one) => clipped(one).filter(() => isShown(one))),
    overlapping(drawn, isShown),
    drawn.flatMap((one) => faint(one).filter(() => isInked(one))),
    sideways(elements),
    brokenImages(elements),
  ];
  return kinds.flatMap((found) => found.slice(0, MOST_OF_A_KIND));
}
