import path from 'node:path';
import { differingRegions, loadPicture } from '../../compare/pixels.ts';
import type { Rect } from '../../core/comparison.ts';
import { keepPhotograph, type StoredWindowScreenshot } from './observe.ts';

/** About two glyphs sideways and half a line up and down: a clock's other digits change at other times. */
const REACH = { x: 20, y: 8 };

function grownWithin({ x, y, width, height }: Rect, picture: StoredWindowScreenshot): Rect {
  const [left, top] = [Math.max(0, x - REACH.x), Math.max(0, y - REACH.y)];
  const right = Math.min(picture.width, x + width + REACH.x);
  const bottom = Math.min(picture.height, y + height + REACH.y);
  return { x: left, y: top, width: right - left, height: bottom - top };
}

/**
 * What is unstable is grown to the element that it lies in. A window has no elements, and all of it would be excused.
 * So what differs within each pair, which shows one side twice, is made an element of every picture.
 */
export async function markMovingParts(
  scratch: string,
  pairs: [StoredWindowScreenshot, StoredWindowScreenshot][],
  all: StoredWindowScreenshot[],
): Promise<void> {
  const load = ({ file }: StoredWindowScreenshot) => loadPicture(path.join(scratch, file));
  const regions: Rect[] = [];
  for (const [first, second] of pairs) regions.push(...differingRegions(await load(first), await load(second)));
  for (const screenshot of all) {
    const parts = regions.map((region) => grownWithin(region, screenshot));
    await keepPhotograph(scratch, screenshot.file, screenshot, parts);
  }
}
