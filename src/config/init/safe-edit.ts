import fs from 'node:fs/promises';
import path from 'node:path';
import { toDefect } from '../../core/defect.ts';
import { unlessMissing } from '../../host/files.ts';
import { type FileChange, kept } from './change.ts';

/** Where a file's content is, even if it is a link to a file that does not exist yet. */
async function realFile(file: string): Promise<string> {
  const real = await unlessMissing(fs.realpath(file));
  if (real) return real;
  const folder = await realFile(path.dirname(file));
  const target = await unlessMissing(fs.readlink(file));
  return target ? realFile(path.resolve(folder, target)) : path.join(folder, path.basename(file));
}

/** Works out an edit of the file that holds the content, so that a link stays. One that is not safe to edit is kept. */
export async function editWithin(
  root: string,
  file: string,
  edit: (real: string) => Promise<FileChange>,
): Promise<FileChange> {
  try {
    const inside = path.relative(await fs.realpath(root), await realFile(file));
    const leadsOut = inside.startsWith(`..${path.sep}`) || path.isAbsolute(inside);
    return leadsOut ? kept(file, 'It is a link that leads out of the project.') : await edit(path.join(root, inside));
  } catch (error) {
    return kept(file, toDefect(error).message);
  }
}
