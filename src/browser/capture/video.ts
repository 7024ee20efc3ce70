import type { Writable } from 'node:stream';
import type { Page } from 'playwright-core';
import { swallow } from '../../host/debug-log.ts';
import { startProgram } from '../../host/programs.ts';
import { untraced } from '../playwright.ts';

const FRAMES_A_SECOND = 10;

/** Records a tab as WebM through the system's ffmpeg. The function that it returns ends it, and says if that worked. */
export async function recordVideo(page: Page, ffmpeg: string, file: string): Promise<() => Promise<boolean>> {
  const size = page.viewportSize() ?? undefined;
  const input = ['-f', 'image2pipe', '-c:v', 'mjpeg', '-framerate', String(FRAMES_A_SECOND), '-i', '-'];
  const output = ['-c:v', 'libvpx', '-deadline', 'realtime', '-cpu-used', '8', '-b:v', '1M', '-y', file];
  // It ends when its input does, and so also when Looksee dies.
  const encoder = startProgram(ffmpeg, ['-loglevel', 'error', ...input, ...output], {
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const encoded = new Promise<boolean>((resolve) =>
    encoder.on('error', () => resolve(false)).on('close', (code) => resolve(code === 0)),
  );
  const stdin = encoder.stdin as Writable;
  stdin.on('error', () => {});

  // The browser sends a frame only when the page changes, so the latest is repeated at a steady rate.
  let latest: Buffer | undefined;
  const writeFrame = () => latest && !stdin.writableNeedDrain && stdin.write(latest);
  const timer = setInterval(writeFrame, 1000 / FRAMES_A_SECOND).unref();
  const onFrame = ({ data }: { data: Buffer }) => {
    latest = data;
  };
  const end = async () => {
    clearInterval(timer);
    if (stdin.writable) stdin.end(latest);
    untraced(page, () => page.screencast.stop()).catch(swallow);
    return await encoded;
  };
  await untraced(page, () => page.screencast.start({ size, onFrame })).catch(end);
  return end;
}
