import { createHash } from 'node:crypto';
import fs from 'node:fs/promises';
import { intersects, type Rect } from '../core/comparison.ts';

export interface Picture {
  width: number;
  height: number;
  /** One RGBA pixel an element. */
  pixels: Uint32Array;
}

/** Changed pixels this near to each other belong to one region. */
const CELL = 16;
/** Of the 255 steps of red, green or blue. */
const FAINT_STEPS = 24;

export async function sameBytes(one: string, other: string): Promise<boolean> {
  const [first, second] = await Promise.all([fs.readFile(one), fs.readFile(other)]);
  return first.equals(second);
}

export async function loadPicture(file: string): Promise<Picture> {
  const { default: sharp } = await import('sharp');
  // Its cache would keep the daemon's memory, and the files, for nothing.
  sharp.cache(false);
  const { data, info } = await sharp(file).ensureAlpha().raw().toBuffer({ resolveWithObject: true });
  return {
    width: info.width,
    height: info.height,
    pixels: new Uint32Array(data.buffer, data.byteOffset, data.length / 4),
  };
}

export const area = ({ width, height }: Rect): number => width * height;
export const widened = ({ x, y, width, height }: Rect, by: number): Rect => ({
  x: x - by,
  y: y - by,
  width: width + 2 * by,
  height: height + 2 * by,
});
export const encloses = (outer: Rect, inner: Rect): boolean =>
  outer.x <= inner.x &&
  outer.y <= inner.y &&
  outer.x + outer.width >= inner.x + inner.width &&
  outer.y + outer.height >= inner.y + inner.height;

export function union(one: Rect | undefined, other: Rect): Rect {
  if (!one) return other;
  const [x, y] = [Math.min(one.x, other.x), Math.min(one.y, other.y)];
  const right = Math.max(one.x + one.width, other.x + other.width);
  return { x, y, width: right - x, height: Math.max(one.y + one.height, other.y + other.height) - y };
}

function rowOf({ width, height, pixels }: Picture, y: number): Uint32Array {
  return y < height ? pixels.subarray(y * width, (y + 1) * width) : new Uint32Array();
}

const bytesOf = (row: Uint32Array): Buffer => Buffer.from(row.buffer, row.byteOffset, row.byteLength);

/** For each cell of the grid that has differing pixels, the box around them. */
function differingCells(one: Picture, other: Picture, ignored: Rect[], columns: number): Map<number, Rect> {
  const [width, height] = [Math.max(one.width, other.width), Math.max(one.height, other.height)];
  const cells = new Map<number, Rect>();
  const skipped = new Uint8Array(width);
  for (let y = 0; y < height; y++) {
    const [first, second] = [rowOf(one, y), rowOf(other, y)];
    if (bytesOf(first).equals(bytesOf(second))) continue;
    skipped.fill(0);
    for (const box of ignored) {
      if (intersects(box, { x: 0, y, width, height: 1 })) skipped.fill(1, Math.max(0, box.x), box.x + box.width);
    }
    for (let start = 0; start < width; start += CELL) {
      let [left, right] = [-1, -1];
      for (let x = start; x < Math.min(start + CELL, width); x++) {
        if (first[x] === second[x] || skipped[x]) continue;
        if (left < 0) left = x;
        right = x;
      }
      const key = Math.floor(y / CELL) * columns + start / CELL;
      if (left >= 0) cells.set(key, union(cells.get(key), { x: left, y, width: right - left + 1, height: 1 }));
    }
  }
  return cells;
}

/** The boxes around all pixels that differ at all, outside `ignored`. There is no tolerance: it could hide a digit. */
export function differingRegions(one: Picture, other: Picture, ignored: Rect[] = []): Rect[] {
  // A spare column keeps the end of one row from touching the start of the next.
  const columns = Math.ceil(Math.max(one.width, other.width) / CELL) + 1;
  const cells = differingCells(one, other, ignored, columns);
  const around = [-columns - 1, -columns, -columns + 1, -1, 1, columns - 1, columns, columns + 1];
  const regions: Rect[] = [];
  for (const [first, box] of cells) {
    let region = box;
    for (const open = [first]; open.length > 0; ) {
      const key = open.pop() as number;
      const cell = cells.get(key);
      if (!cell) continue;
      region = union(region, cell);
      cells.delete(key);
      open.push(...around.map((step) => key + step).filter((next) => cells.has(next)));
    }
    regions.push(region);
  }
  return regions;
}

export function differsFaintly(one: Picture, other: Picture, { x, y, width, height }: Rect): boolean {
  for (let row = y; row < y + height; row++) {
    const bytesIn = (picture: Picture) => bytesOf(rowOf(picture, row).subarray(x, x + width));
    const [first, second] = [bytesIn(one), bytesIn(other)];
    if (first.length !== second.length) return false;
    if (first.some((byte, at) => Math.abs(byte - (second[at] as number)) > FAINT_STEPS)) return false;
  }
  return true;
}

/** A hash of what the pictures hold in the regions, less the ignored boxes. */
export function digestOfRegions(pictures: Picture[], regions: Rect[], ignored: Rect[]): string {
  const hash = createHash('sha256');
  for (const picture of pictures) {
    for (const { x, y, width, height } of regions) {
      for (let row = y; row < y + height; row++) {
        const pixels = rowOf(picture, row).slice(x, x + width);
        const crossing = ignored.filter((box) => intersects(box, { x, y: row, width, height: 1 }));
        for (const box of crossing) pixels.fill(0, Math.max(0, box.x - x), box.x - x + box.width);
        hash.update(bytesOf(pixels));
      }
    }
  }
  return hash.digest('hex').slice(0, 16);
}

/** Whether a box of one picture holds what the other holds with its corner at `corner`, but for so many `spare` pixels. */
export function samePixels(one: Picture, box: Rect, other: Picture, corner: Pick<Rect, 'x' | 'y'>, spare = 0): boolean {
  let differing = 0;
  const left = Math.max(0, -box.x, -corner.x);
  const right = Math.min(box.width, one.width - box.x, other.width - corner.x);
  const bottom = Math.min(box.height, one.height - box.y, other.height - corner.y);
  for (let row = Math.max(0, -box.y, -corner.y); row < bottom && left < right; row++) {
    const first = rowOf(one, box.y + row).subarray(box.x + left, box.x + right);
    const second = rowOf(other, corner.y + row).subarray(corner.x + left, corner.x + right);
    if (bytesOf(first).equals(bytesOf(second))) continue;
    differing += first.filter((pixel, at) => pixel !== second[at]).length;
    if (differing > spare) return false;
  }
  return true;
}

/** How many pixels of each colour a box has, outside the `holes`. */
export function coloursIn(picture: Picture, box: Rect, holes: Rect[]): Map<number, number> {
  const counts = new Map<number, number>();
  const [left, right] = [Math.max(0, box.x), Math.min(picture.width, box.x + box.width)];
  const waiting = holes.filter((hole) => intersects(hole, box)).sort((one, other) => other.y - one.y);
  const skipped = new Uint8Array(picture.width);
  let open: Rect[] = [];
  for (let y = Math.max(0, box.y); y < Math.min(picture.height, box.y + box.height); y++) {
    while ((waiting.at(-1)?.y ?? Infinity) <= y) open.push(waiting.pop() as Rect);
    open = open.filter((hole) => hole.y + hole.height > y);
    skipped.fill(0);
    for (const hole of open) skipped.fill(1, Math.max(0, hole.x), Math.max(0, hole.x + hole.width));
    const row = rowOf(picture, y);
    for (let start = left, end = left; start < right; start = end) {
      while (end < right && row[end] === row[start] && skipped[end] === skipped[start]) end++;
      const colour = row[start] as number;
      if (!skipped[start]) counts.set(colour, (counts.get(colour) ?? 0) + end - start);
    }
  }
  return counts;
}
