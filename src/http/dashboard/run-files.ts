import fs from 'node:fs/promises';
import path from 'node:path';
import { DefectError } from '../../core/defect.ts';
import { clip } from '../../core/text.ts';
import { swallow } from '../../host/debug-log.ts';
import { type FoundRun, readStoredRun } from '../../report/find-run.ts';
import { isRunId, type RunStore } from '../../store/runs.ts';

const TEXT = 'text/plain; charset=utf-8';
/** The kinds of artifact that are served. A captured page goes out as text, so that no browser runs it. */
const MEDIA_TYPES = new Map([
  ['.png', 'image/png'],
  ['.jpg', 'image/jpeg'],
  ['.jpeg', 'image/jpeg'],
  ['.webp', 'image/webp'],
  ['.webm', 'video/webm'],
  ['.zip', 'application/zip'],
  ['.html', TEXT],
  ['.log', TEXT],
  ['.txt', TEXT],
]);

export interface RunFile {
  file: string;
  mediaType: string;
  bytes: number;
}

export async function openRun(store: RunStore, id: string): Promise<FoundRun> {
  const found = isRunId(id) ? await readStoredRun(store, id) : undefined;
  if (found) return found;
  const hint = 'It may belong to another project, or have been removed to make room for newer runs.';
  throw new DefectError('artifact_not_found', `No stored run has the id "${clip(id, 80)}".`, hint);
}

/** An artifact in the folder `id` of `root`, or beside it and named after it. Where links lead decides, not the name. */
export async function findRunFile({ root }: { root: string }, id: string, name: string): Promise<RunFile> {
  const file = await fs.realpath(path.join(root, name)).catch(swallow);
  if (file && /^[\p{L}\p{N}_-]+$/u.test(id)) {
    const stem = path.join(await fs.realpath(root), id);
    const isOwn = (isRunId(id) ? [path.sep, '.', '_'] : [path.sep]).some((next) => file.startsWith(stem + next));
    const [mediaType, stats] = [MEDIA_TYPES.get(path.extname(file)), await fs.stat(file)];
    if (isOwn && mediaType && stats.isFile()) return { file, mediaType, bytes: stats.size };
  }
  throw new DefectError('artifact_not_found', 'The run has no such artifact.', 'Its page lists those that it has.');
}
