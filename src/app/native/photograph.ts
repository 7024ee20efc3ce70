import sharp from 'sharp';
import type { WindowScreenshot } from '../../core/photograph.ts';
import { swallow } from '../../host/debug-log.ts';
import type { NativeDisplay } from './screen.ts';

const GAP = 16;

/** Undefined if these processes have no window. */
export async function photographOnce(screen: NativeDisplay, pids: number[]): Promise<WindowScreenshot | undefined> {
  const windows = await screen.windowsOf(pids);
  const [main, ...smaller] = windows.toSorted((one, other) => other.width * other.height - one.width * one.height);
  if (!main) return undefined;
  const png = await screen.picture(main);
  let [{ width, height }, { channels }] = await Promise.all([sharp(png).metadata(), sharp(png).stats()]);
  const layers = [{ input: png, left: 0, top: 0 }];
  const others: WindowScreenshot['others'] = [];
  for (const window of smaller.sort((one, other) => one.title.localeCompare(other.title, 'en'))) {
    // A dialog may reach beyond the screen.
    const input = await screen.picture(window).catch(swallow);
    const size = input && (await sharp(input).metadata());
    const box = size && { x: 0, y: height + GAP, width: size.width, height: size.height };
    others.push({ title: window.title, box });
    if (!input || !box) continue;
    layers.push({ input, left: 0, top: box.y });
    [width, height] = [Math.max(width, box.width), box.y + box.height];
  }
  const sheet = sharp({ create: { width, height, channels: 3, background: 'grey' } }).composite(layers);
  return {
    png: layers.length > 1 ? await sheet.png().toBuffer() : png,
    width,
    height,
    isBlank: channels.every(({ min, max }) => min === max),
    title: main.title,
    others,
  };
}
