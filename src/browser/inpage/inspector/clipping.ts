import { type Box, isEmpty, overlap, viewportBox } from './box.ts';
import { handleOf } from './naming.ts';
import { lineage } from './tree.ts';

/** Libraries that scroll an `overflow: hidden` box by script say so in its class. */
const SCRIPTED_SCROLLER = /scroll|(?:^|\s)ps(?:\s|$)/i;

function holdsFixed({ transform, translate, filter, perspective, contain, willChange }: CSSStyleDeclaration): boolean {
  const effects = [transform, translate, filter, perspective].some((value) => value !== 'none');
  return effects || /paint|layout|strict|content/.test(contain) || willChange.includes('transform');
}

function clipsToNothing(element: Element, { clip, clipPath, position }: CSSStyleDeclaration): boolean {
  const [top = 0, right = 9, bottom = 9, left = 0] = clip.match(/-?[\d.]+(?=px)/g)?.map(Number) ?? [];
  if (/absolute|fixed/.test(position) && !clip.includes('auto') && isEmpty({ top, right, bottom, left })) return true;
  if (/^(?:circle|ellipse)\(0(?:px|%)?[ )]/.test(clipPath)) return true;
  const insets = /^inset\(([\d.px% ]+?)(?: round .*)?\)$/.exec(clipPath)?.[1]?.split(' ');
  if (!insets) return false;
  const { width, height } = element.getBoundingClientRect();
  const [above = '0', after = above, below = above, before = after] = insets;
  const share = (inset: string, whole: number) => Number.parseFloat(inset) / (inset.endsWith('%') ? 100 : whole);
  return share(above, height) + share(below, height) >= 1 || share(before, width) + share(after, width) >= 1;
}

/** All that scrolling can bring into a frame, on the axes that scroll. */
export function scrollableArea(scroller: Element, frame: Box, across: boolean, down: boolean): Box {
  const spareWidth = across ? scroller.scrollWidth - scroller.clientWidth : 0;
  const spareHeight = down ? scroller.scrollHeight - scroller.clientHeight : 0;
  const { direction, flexDirection } = getComputedStyle(scroller);
  const before = direction === 'rtl' || flexDirection === 'row-reverse' ? spareWidth : 0;
  const above = flexDirection === 'column-reverse' ? spareHeight : 0;
  const left = frame.left - (across ? scroller.scrollLeft + before : 0);
  const top = frame.top - (down ? scroller.scrollTop + above : 0);
  return {
    left,
    top,
    right: left + frame.right - frame.left + spareWidth,
    bottom: top + frame.bottom - frame.top + spareHeight,
  };
}

/** The part of `box` that an ancestor's overflow leaves; what scrolling would show counts as shown in the frame. */
function throughOverflow(box: Box, ancestor: Element, style: CSSStyleDeclaration): Box {
  const frame = ancestor.getBoundingClientRect();
  const scripted = SCRIPTED_SCROLLER.test(ancestor.getAttribute('class') ?? '');
  const scrolls = (overflow: string) => /auto|scroll/.test(overflow) || (scripted && overflow === 'hidden');
  const [across, down] = [scrolls(style.overflowX), scrolls(style.overflowY)];
  const limit = scrollableArea(ancestor, frame, across, down);
  if (style.overflowX === 'visible') Object.assign(limit, { left: -Infinity, right: Infinity });
  if (style.overflowY === 'visible') Object.assign(limit, { top: -Infinity, bottom: Infinity });
  const shown = overlap(box, limit);
  if (isEmpty(shown)) return shown;
  return {
    ...shown,
    ...(across && { left: frame.left, right: frame.right }),
    ...(down && { top: frame.top, bottom: frame.bottom }),
  };
}

/** Why no scrolling could bring `box`, which `element` paints, before a person's eyes. */
export function whyClipped(element: Element, painted: Box): string | undefined {
  const root = document.documentElement;
  const bodyScrollsPage = getComputedStyle(root).overflow === 'visible';
  let box = painted;
  let position = 'static';
  for (const ancestor of lineage(element)) {
    const style = getComputedStyle(ancestor);
    if (style.display === 'contents') continue;
    if (clipsToNothing(ancestor, style)) return `${handleOf(ancestor)} is clipped to nothing`;
    const escapes = position === 'fixed' || (position === 'absolute' && style.position === 'static');
    if (escapes && !holdsFixed(style)) continue;
    position = style.position;
    const isPage = ancestor === root || (ancestor === document.body && bodyScrollsPage);
    if (!isPage && style.overflow !== 'visible' && style.display !== 'inline') {
      box = throughOverflow(box, ancestor, style);
      if (isEmpty(box)) return `it is cut off by ${handleOf(ancestor)} (overflow: ${style.overflow})`;
    }
    if (ancestor.matches(':modal, :popover-open')) break;
  }
  const { overflowX } = getComputedStyle(bodyScrollsPage ? (document.body ?? root) : root);
  const moves = position !== 'fixed';
  // A page's vertical scrolling is often locked for a moment, under a dialog; its sideways scrolling, for good.
  const page = scrollableArea(
    document.scrollingElement ?? root,
    viewportBox(),
    moves && !/hidden|clip/.test(overflowX),
    moves,
  );
  return isEmpty(overlap(box, page)) ? 'it is off-screen, where no scrolling reaches' : undefined;
}
