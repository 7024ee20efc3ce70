import { allElements } from './tree.ts';

const THUMBNAIL = 96;
const MOST_CANVASES = 20;

/** A number that changes when a canvas is drawn on. One with another origin's picture in it cannot be read, and is left out. */
export function canvasDigest(): number {
  let digest = 0;
  const canvases = allElements().filter((one) => one instanceof HTMLCanvasElement);
  for (const canvas of canvases.slice(0, MOST_CANVASES)) {
    try {
      const pen = new OffscreenCanvas(THUMBNAIL, THUMBNAIL).getContext('2d', { willReadFrequently: true });
      pen?.drawImage(canvas, 0, 0, THUMBNAIL, THUMBNAIL);
      for (const value of pen?.getImageData(0, 0, THUMBNAIL, THUMBNAIL).data ?? [])
        digest = (Math.imul(digest, 31) + value) | 0;
    } catch {}
  }
  return digest;
}
