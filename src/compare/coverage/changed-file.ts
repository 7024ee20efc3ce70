import type { DiffLine, EditedFile } from '../../core/coverage.ts';
import { type ChangedOffsets, guardedBy, hunksOf, probesOf } from './edits.ts';
import { SourceFile } from './source.ts';

/** A file that the change edits, and where. */
export interface ChangedFile extends Pick<EditedFile, 'hasTwin' | 'unread'> {
  source: SourceFile;
  /** As the base has it. */
  old: SourceFile;
  hunks: DiffLine[][];
  probes: ChangedOffsets;
  /** A changed condition is not seen in full until these have run. */
  guarded: ChangedOffsets;
}

/** Undefined if none of its code changed. */
export function changedFile({ file, before, after, hasTwin, unread }: EditedFile): ChangedFile | undefined {
  if (after.includes('\0')) return undefined;
  const [old, source] = [new SourceFile(file, before), new SourceFile(file, after)];
  const hunks = hunksOf(old.text, source.text);
  const probes: ChangedOffsets = unread ? new Map([[1, [0]]]) : probesOf(old, source);
  return probes.size > 0
    ? { source, old, hunks, probes, guarded: guardedBy(source, probes), hasTwin, unread }
    : undefined;
}
