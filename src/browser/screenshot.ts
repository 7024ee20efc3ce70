import fs from 'node:fs/promises';
import path from 'node:path';
import type { PageScreenshotOptions } from 'playwright-core';
import { inspectorSelector } from './ask.ts';
import { untraced } from './playwright.ts';
import type { Scene } from './scene.ts';
import { within } from './silence.ts';

/** A long page takes seconds to draw on a busy machine, however well it answers. */
const WHOLE_PAGE_MS = 30_000;

/** Half the time of Playwright's, which prepares the page and packs the picture tighter. */
async function quickScreenshot({ session, page }: Scene, target: string): Promise<void> {
  const protocol = await session.protocol();
  const { data } = await untraced(page, () => protocol.send('Page.captureScreenshot', { optimizeForSpeed: true }));
  await fs.writeFile(target, data, 'base64');
}

/** Stores a picture of the current tab, with secrets blacked out, and returns its path from the run's folder. */
export async function takeScreenshot(scene: Scene, name: string, options: PageScreenshotOptions = {}): Promise<string> {
  const { page, stage } = scene;
  const file = path.posix.join(scene.folder, `${name}.png`);
  const secrets = stage.secrets.list();
  const frames = secrets.length ? page.frames().filter((frame) => frame.url()) : [];
  const showing = frames.map((frame) => frame.locator(inspectorSelector('showing', secrets)));
  const target = path.join(stage.scratch, file);
  // Nearly every environment has a secret, and nearly no page shows one.
  const showsNone = async () => {
    const counts = untraced(page, () => Promise.all(showing.map((elements) => elements.count().catch(() => 1))));
    return (await within(scene.patienceMs(), counts)).every((count) => count === 0);
  };
  if (!options.fullPage && (await showsNone())) {
    await within(scene.patienceMs(), quickScreenshot(scene, target));
    if (await showsNone()) return file;
  }
  await untraced(page, () =>
    page.screenshot({
      path: target,
      // Hiding the caret edits the page's fields, which React reports as a hydration error.
      caret: 'initial',
      ...options,
      mask: [...(options.mask ?? []), ...showing],
      maskColor: '#000',
      timeout: Math.max(scene.patienceMs(), options.fullPage ? WHOLE_PAGE_MS : 0),
    }),
  );
  return file;
}
