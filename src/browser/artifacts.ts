import fs from 'node:fs/promises';
import path from 'node:path';
import type { CaptureArtifacts } from '../core/capture.ts';
import { fileSafe } from '../core/text.ts';
import type { FlowContext } from './scene.ts';
import { takeScreenshot } from './screenshot.ts';

async function saveDom(scene: FlowContext): Promise<string> {
  const file = path.posix.join(scene.folder, 'page.html');
  await fs.writeFile(path.join(scene.stage.scratch, file), await scene.ask('html'));
  return file;
}

function saveDownloads(scene: FlowContext): Promise<string[]> {
  const finished = scene.log.downloads.flatMap(({ download, file }) => (file ? [{ download, file }] : []));
  return Promise.all(
    finished.map(async ({ download, file }, index) => {
      const { name, ext } = path.parse(scene.quote(download.suggestedFilename()));
      const stored = path.posix.join(
        scene.folder,
        `download-${index + 1}-${fileSafe(name)}.${fileSafe(ext.slice(1)) || 'bin'}`,
      );
      await fs.copyFile(file, path.join(scene.stage.scratch, stored));
      return stored;
    }),
  );
}

/** Stores how the flow left the page. An artifact that cannot be had is left out: it does not change the verdict. */
export async function saveArtifacts(scene: FlowContext): Promise<CaptureArtifacts> {
  const orNothing = () => undefined;
  const [screenshot, dom, downloads] = await Promise.all([
    takeScreenshot(scene, 'end').catch(orNothing),
    saveDom(scene).catch(orNothing),
    saveDownloads(scene).catch(orNothing),
  ]);
  return { screenshot, dom, downloads: downloads?.length ? downloads : undefined };
}
