import type { DiffLine, EditedFile } from '../../core/coverage.ts';
import { guardedBy, hunksOf, type Probes, probesOf } from './edits.ts';
import { Source } from './source.ts';

/** A file that the change edits, and where. */
export interface ChangedFile extends Pick<EditedFile, 'hasTwin' | 'unread'> {
  source: Source;
  /** As the base has it. */
  old: Source;
  hunks: DiffLine[][];
  probes: Probes;
  /** A changed condition is not seen in full until these have run. */
  guarded: Probes;
}

/** Undefined if none of its code changed. */
export function changedFile({ file, before, after, hasTwin, unread }: EditedFile): ChangedFile | undefined {
  if (after.includes('\0')) return undefined;
  const [old, source] = [new Source(file, before), new Source(file, after)];
  const hunks = hunksOf(old.text, source.text);
  const probes: Probes = unread ? new Map([[1, [0]]]) : probesOf(old, source);
  return probes.size > 0
    ? { source, old, hunks, probes, guarded: guardedBy(source, probes), hasTwin, unread }
    : undefined;
}
