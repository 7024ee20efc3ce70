import path from 'node:path';
import { inspectorSelector } from './ask.ts';
import { untraced } from './playwright.ts';
import type { Scene } from './scene.ts';

/** Stores a picture of the current tab, with secrets blacked out, and returns its path from the run's folder. */
export async function takeScreenshot(scene: Scene, name: string, fullPage = false): Promise<string> {
  const { page, stage } = scene;
  const file = path.posix.join(scene.folder, `${name}.png`);
  const secrets = stage.secrets.list();
  const mask = secrets.length ? page.frames().filter((frame) => frame.url()) : [];
  await untraced(page, () =>
    page.screenshot({
      path: path.join(stage.scratch, file),
      fullPage,
      // Hiding the caret edits the page's fields, which React reports as a hydration error.
      caret: 'initial',
      mask: mask.map((frame) => frame.locator(inspectorSelector('showing', secrets))),
      maskColor: '#000',
      timeout: scene.patienceMs(),
    }),
  );
  return file;
}
