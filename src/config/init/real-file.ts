import fs from 'node:fs/promises';
import path from 'node:path';
import { unlessMissing } from '../../host/files.ts';

export const LEADS_OUT = 'It is a link that leads out of the project.';

/** Where a file's content is, even if it is a link to a file that does not exist yet. */
async function realFile(file: string): Promise<string> {
  const real = await unlessMissing(fs.realpath(file));
  if (real) return real;
  const folder = await realFile(path.dirname(file));
  const target = await unlessMissing(fs.readlink(file));
  return target ? realFile(path.resolve(folder, target)) : path.join(folder, path.basename(file));
}

/** The file to write in place of one that may be a link; undefined if that is outside the project. */
export async function realFileWithin(root: string, file: string): Promise<string | undefined> {
  const inside = path.relative(await fs.realpath(root), await realFile(file));
  return inside.startsWith(`..${path.sep}`) || path.isAbsolute(inside) ? undefined : path.join(root, inside);
}
