import { type Box, isEmpty, overlap } from './box.ts';
import { allElements, lineage } from './tree.ts';

const PICTURES = 'img, video, canvas, svg, iframe, picture, object, embed';
/** Below this, a person sees nothing. */
export const FAINTEST = 0.05;
/** Above this, nothing shows through. */
const SOLID = 0.97;

export function alphaOf(color: string): number {
  return Number(/(?:^rgba\(.*,|\/)\s*([\d.e-]+)\)$/.exec(color)?.[1] ?? 1);
}

export function ownOpacity(element: Element): number {
  const { opacity, filter } = getComputedStyle(element);
  return Number(opacity) * Number(/opacity\(([\d.]+)\)/.exec(filter)?.[1] ?? 1);
}

export function opacityOf(element: Element): number {
  return lineage(element).reduce((product, one) => product * ownOpacity(one), 1);
}

/** Whether nothing behind the element shows through it. */
export function isOpaque(element: Element): boolean {
  const { backgroundColor, backgroundImage, backgroundSize, mixBlendMode, maskImage } = getComputedStyle(element);
  const isSolidGradient =
    /^[a-z-]+-gradient\(/.test(backgroundImage) && !/rgba|\//.test(backgroundImage) && backgroundSize === 'auto';
  const isSolid = isSolidGradient || alphaOf(backgroundColor) >= SOLID;
  return isSolid && mixBlendMode === 'normal' && maskImage === 'none' && opacityOf(element) >= SOLID;
}

export function isBrokenPicture(element: Element): element is HTMLImageElement {
  return element instanceof HTMLImageElement && element.complete && element.currentSrc !== '' && !element.naturalWidth;
}

export function hasArtwork(element: Element): boolean {
  const { backgroundImage, boxShadow } = getComputedStyle(element);
  const decorated = ['::before', '::after'].some((part) => getComputedStyle(element, part).content !== 'none');
  return backgroundImage !== 'none' || boxShadow.includes('inset') || decorated || element.matches(PICTURES);
}

export function paintsItself(element: Element): boolean {
  const { backgroundColor, borderStyle } = getComputedStyle(element);
  return alphaOf(backgroundColor) > 0 || borderStyle !== 'none' || hasArtwork(element);
}

/** Whether an element would leave a mark without its text. */
export function standsOut(element: Element): boolean {
  const { backgroundColor, borderStyle } = getComputedStyle(element);
  const grounds = lineage(element).map((one) => getComputedStyle(one).backgroundColor);
  const ground = grounds.slice(1).find((color) => alphaOf(color) > 0) ?? 'rgb(255, 255, 255)';
  const isTinted = alphaOf(backgroundColor) > 0 && !sameColor(backgroundColor, ground);
  return isTinted || borderStyle !== 'none' || hasArtwork(element);
}

function sameColor(one: string, other: string): boolean {
  const channels = (color: string) => /^rgb\((.*)\)$/.exec(color)?.[1]?.split(',').map(Number);
  const [first, second] = [channels(one), channels(other)];
  if (!first || !second) return one === other;
  return first.every((channel, index) => Math.abs(channel - (second[index] ?? 0)) <= 4);
}

/** Whether anything outside a lineage is painted at `box`: white text on a white page is readable over a picture. */
export function isBacked(line: Element[], box: Box): boolean {
  return allElements().some(
    (other) => !line.includes(other) && !isEmpty(overlap(other.getBoundingClientRect(), box)) && paintsItself(other),
  );
}

/** Why the text of an element leaves no mark at `box`. */
export function whyInkless(element: Element, box: Box): string | undefined {
  if (element instanceof SVGElement) return undefined;
  const { webkitTextFillColor: ink, textShadow, webkitTextStrokeWidth, mixBlendMode } = getComputedStyle(element);
  const line = lineage(element);
  const blurOf = (one: Element) => Number(/blur\(([\d.]+)px/.exec(getComputedStyle(one).filter)?.[1] ?? 0);
  if (line.some((one) => blurOf(one) >= Number.parseFloat(getComputedStyle(element).fontSize) / 3))
    return 'it is blurred';
  if (textShadow !== 'none' || Number.parseFloat(webkitTextStrokeWidth) > 0 || mixBlendMode !== 'normal') {
    return undefined;
  }
  if (alphaOf(ink) < FAINTEST) {
    const filled = line.some((one) => getComputedStyle(one).backgroundClip.includes('text'));
    return filled ? undefined : 'its text colour is transparent';
  }
  const groundAt = line.findIndex((one) => alphaOf(getComputedStyle(one).backgroundColor) > 0);
  const ground = line[groundAt];
  if (!ground && getComputedStyle(document.documentElement).colorScheme.includes('dark')) return undefined;
  const solidInk = ink.replace(/^rgba(.*),.*$/, 'rgb$1)');
  if (!sameColor(solidInk, ground ? getComputedStyle(ground).backgroundColor : 'rgb(255, 255, 255)')) return undefined;
  const backed = line.slice(0, ground ? groundAt + 1 : undefined).some(hasArtwork) || isBacked(line, box);
  return backed ? undefined : `its text has the colour of its background, ${ink}`;
}
