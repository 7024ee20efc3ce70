import type { Box } from './box.ts';
import { alphaOf, hasArtwork, isBacked, opacityOf } from './paint.ts';
import { lineage } from './tree.ts';

let canvas: OffscreenCanvasRenderingContext2D | null = null;

/** Paints colours over white and reads the pixel back, which works for every colour space. */
function blend(layers: [color: string, opacity: number][]): Uint8ClampedArray {
  canvas ??= new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });
  const context = canvas as OffscreenCanvasRenderingContext2D;
  for (const [fillStyle, globalAlpha] of [['#fff', 1], ...layers]) {
    Object.assign(context, { fillStyle, globalAlpha }).fillRect(0, 0, 1, 1);
  }
  return context.getImageData(0, 0, 1, 1).data;
}

function luminance(pixel: Uint8ClampedArray): number {
  const linear = (channel = 0) => (channel <= 10 ? channel / 3294 : ((channel / 255 + 0.055) / 1.055) ** 2.4);
  return 0.2126 * linear(pixel[0]) + 0.7152 * linear(pixel[1]) + 0.0722 * linear(pixel[2]);
}

/** A page that paints no background gets the browser's, which the colour scheme may make dark. */
export function mayBeDark(): boolean {
  const declared = document.querySelector('meta[name=color-scheme]')?.getAttribute('content') ?? '';
  return (getComputedStyle(document.documentElement).colorScheme + declared).includes('dark');
}

/** The WCAG contrast ratio of an element's text; undefined where a picture or an effect makes it unknowable. */
export function contrastOf(element: Element, box: Box): number | undefined {
  const { webkitTextFillColor: ink, textShadow, mixBlendMode } = getComputedStyle(element);
  if (element instanceof SVGElement || textShadow !== 'none' || mixBlendMode !== 'normal' || alphaOf(ink) === 0)
    return undefined;
  const line = lineage(element);
  const groundAt = line.findIndex((one) => alphaOf(getComputedStyle(one).backgroundColor) === 1);
  const layers = line.slice(0, groundAt < 0 ? undefined : groundAt + 1);
  if (layers.some(hasArtwork) || (groundAt < 0 && mayBeDark())) {
    return undefined;
  }
  const ground = layers.toReversed().map((one): [string, number] => [getComputedStyle(one).backgroundColor, 1]);
  const back = luminance(blend(ground));
  const front = luminance(blend([...ground, [ink, opacityOf(element)]]));
  const ratio = (Math.max(back, front) + 0.05) / (Math.min(back, front) + 0.05);
  return ratio < 3 && isBacked(line, box) ? undefined : ratio;
}
