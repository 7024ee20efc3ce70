import fs from 'node:fs/promises';
import path from 'node:path';
import type { Locator, PageScreenshotOptions } from 'playwright-core';
import type { FlowContext } from '../flow/flow-context.ts';
import { inspectorSelector, withinLimit } from '../inspect/ask.ts';
import { untraced } from '../playwright.ts';

/** A long page takes seconds to draw on a busy machine, however well it answers. */
export const WHOLE_PAGE_MS = 30_000;
const FRAME_MS = 1500;

/** Half the time of Playwright's, which prepares the page and packs the picture tighter. */
async function quickScreenshot({ session, page }: FlowContext, target: string): Promise<void> {
  const protocol = await session.protocol();
  const { data } = await untraced(page, () => protocol.send('Page.captureScreenshot', { optimizeForSpeed: true }));
  await fs.writeFile(target, data, 'base64');
}

/** The elements that show a secret. A frame that does not answer has none that could be blacked out. */
async function showingSecrets(ctx: FlowContext): Promise<Locator[]> {
  const { page, shared } = ctx;
  const selector = inspectorSelector('showing', shared.secrets.list());
  const frames = page.frames().filter((frame) => frame.url());
  const found = frames.map(async (frame) => {
    const elements = frame.locator(selector);
    const counting = untraced(page, () => elements.count());
    const count = frame.parentFrame()
      ? withinLimit(FRAME_MS, counting).catch(() => 0)
      : withinLimit(
          ctx.patienceMs(),
          counting.catch(() => 1),
        );
    return (await count) > 0 ? [elements] : [];
  });
  return (await Promise.all(found)).flat();
}

/** Stores a picture of the current tab, with secrets blacked out, and returns its path from the run's folder. */
export async function takeScreenshot(
  ctx: FlowContext,
  name: string,
  options: PageScreenshotOptions = {},
): Promise<string> {
  const { page, shared } = ctx;
  const file = path.posix.join(ctx.folder, `${name}.png`);
  const target = path.join(shared.scratch, file);
  const isPlain = !options.fullPage && !options.clip;
  if (isPlain) await withinLimit(ctx.patienceMs(), quickScreenshot(ctx, target));
  const showing = await showingSecrets(ctx);
  if (isPlain && showing.length === 0) return file;
  await untraced(page, () =>
    page.screenshot({
      path: target,
      // Hiding the caret edits the page's fields, which React reports as a hydration error.
      caret: 'initial',
      ...options,
      mask: [...(options.mask ?? []), ...showing],
      maskColor: '#000',
      timeout: Math.max(ctx.patienceMs(), isPlain ? 0 : WHOLE_PAGE_MS),
    }),
  );
  return file;
}
