import fs from 'node:fs/promises';
import path from 'node:path';
import type { CaptureArtifacts } from '../../core/capture.ts';
import { fileSafe } from '../../core/text.ts';
import { swallow } from '../../host/debug-log.ts';
import type { FlowContext } from '../flow/flow-context.ts';
import { takeScreenshot } from './screenshot.ts';

async function saveDom(ctx: FlowContext): Promise<string> {
  const file = path.posix.join(ctx.folder, 'page.html');
  await fs.writeFile(path.join(ctx.shared.scratch, file), await ctx.ask('html'));
  return file;
}

function saveDownloads(ctx: FlowContext): Promise<string[]> {
  const finished = ctx.log.downloads.flatMap(({ download, file }) => (file ? [{ download, file }] : []));
  return Promise.all(
    finished.map(async ({ download, file }, index) => {
      const { name, ext } = path.parse(ctx.quote(download.suggestedFilename()));
      const stored = path.posix.join(
        ctx.folder,
        `download-${index + 1}-${fileSafe(name)}.${fileSafe(ext.slice(1)) || 'bin'}`,
      );
      await fs.copyFile(file, path.join(ctx.shared.scratch, stored));
      return stored;
    }),
  );
}

/** Stores how the flow left the page. An artifact that cannot be had is left out: it does not change the verdict. */
export async function saveArtifacts(ctx: FlowContext): Promise<CaptureArtifacts> {
  const [screenshot, dom, downloads] = await Promise.all([
    takeScreenshot(ctx, 'end').catch(swallow),
    saveDom(ctx).catch(swallow),
    saveDownloads(ctx).catch(swallow),
  ]);
  return { screenshot, dom, downloads: downloads?.length ? downloads : undefined };
}
