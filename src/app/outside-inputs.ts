import { appSettings } from '../core/caller-variables.ts';
import type { Context } from '../core/context.ts';
import { hashSortedJson } from '../host/hash.ts';
import { includedFilesDigest } from './included-files.ts';

/** A hash of what an app is given besides its tree and its run-book. Whatever is remembered of a run depends on it. */
export async function outsideInputsDigest(context: Context): Promise<string> {
  return hashSortedJson([appSettings(context.env), await includedFilesDigest(context)]);
}
