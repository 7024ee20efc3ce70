import type { Rect } from '../core/comparison.ts';
import type { ModelEndpoint } from '../core/endpoint.ts';

/** The largest image that each provider takes without scaling it down, which would blur small text. */
const LARGEST: Record<ModelEndpoint['protocol'], { edge: number; shortEdge: number; pixels: number }> = {
  anthropic: { edge: 1568, shortEdge: 1568, pixels: 1_150_000 },
  openai: { edge: 2048, shortEdge: 768, pixels: Infinity },
  // It spends a fixed number of tokens on an image, however large, and takes 7 MB at most.
  gemini: { edge: 1536, shortEdge: 1536, pixels: 1_150_000 },
  // It may be any model, so it gets what suits them all.
  compatible: { edge: 1568, shortEdge: 768, pixels: 1_150_000 },
};
/** A line of text on the border between two tiles is whole in one of them. */
const OVERLAP = 48;

function spans(length: number, most: number): [start: number, size: number][] {
  const count = length <= most ? 1 : Math.ceil((length - OVERLAP) / (most - OVERLAP));
  const size = Math.min(length, most);
  return Array.from({ length: count }, (_, index) => [Math.min(index * (most - OVERLAP), length - size), size]);
}

/** Cuts a picture into tiles at full size, top to bottom. */
export function tilesFor(protocol: ModelEndpoint['protocol'], width: number, height: number): Rect[] {
  const { edge, shortEdge, pixels } = LARGEST[protocol];
  const tileWidth = Math.min(width, edge);
  const tileHeight = Math.min(tileWidth > shortEdge ? shortEdge : edge, Math.floor(pixels / tileWidth));
  return spans(height, tileHeight).flatMap(([y, down]) =>
    spans(width, tileWidth).map(([x, across]) => ({ x, y, width: across, height: down })),
  );
}

export async function sizeOfPicture(file: string): Promise<{ width: number; height: number }> {
  const { default: sharp } = await import('sharp');
  return sharp(file).metadata();
}

export async function cutTile(file: string, { x, y, width, height }: Rect): Promise<Buffer> {
  const { default: sharp } = await import('sharp');
  return sharp(file).extract({ left: x, top: y, width, height }).png().toBuffer();
}
