import type { ChangeCoverage } from '../core/coverage.ts';
import { clip, plural } from '../core/text.ts';

export interface CoverageResult {
  changed_lines: number;
  executed_lines: number;
  unexercised: { file: string; lines: number[] }[];
  unmeasured: { file: string; reason: string }[];
  /** The functions, handlers, templates and rules that were not seen. Absent if there are none. */
  unseen?: { file: string; lines: number[] }[];
  /** What changed and is no part of the running app. Absent if there is none. */
  outside_app?: { file: string; reason: string }[];
  /** What the lists leave out. The diff page has it all. */
  omitted?: { files: number; lines: number };
}

const MOST_FILES = 6;
const MOST_LINES = 20;
const sum = (counts: number[]): number => counts.reduce((all, one) => all + one, 0);

export function coverageResult({ files, outside = [] }: ChangeCoverage): CoverageResult {
  const [idle, unknown] = [files.filter((one) => one.unexercised.length), files.filter((one) => one.unmeasured.length)];
  const unexercised = idle
    .slice(0, MOST_FILES)
    .map((one) => ({ file: clip(one.file, 150), lines: one.unexercised.slice(0, MOST_LINES) }));
  const unmeasured = unknown.slice(0, MOST_FILES).map(({ file, reason = '' }) => ({ file: clip(file, 150), reason }));
  const unseen = files.flatMap(({ file, unseen }) =>
    unseen ? { file: clip(file, 150), lines: unseen.lines.slice(0, MOST_LINES) } : [],
  );
  const apart = outside.map(({ file, reason }) => ({ file: clip(file, 150), reason: clip(reason, 150) }));
  const firstOf = <One>(all: One[]) => (all.length > 0 ? all.slice(0, MOST_FILES) : undefined);
  const omitted = {
    files: sum([idle, unknown, apart].map(({ length }) => Math.max(0, length - MOST_FILES))),
    lines: sum(idle.map((one) => one.unexercised.length)) - sum(unexercised.map(({ lines }) => lines.length)),
  };
  return {
    changed_lines: sum(files.map((one) => one.executed.length + one.unexercised.length + one.unmeasured.length)),
    executed_lines: sum(files.map(({ executed }) => executed.length)),
    unexercised,
    unmeasured,
    unseen: firstOf(unseen),
    outside_app: firstOf(apart),
    omitted: omitted.files + omitted.lines > 0 ? omitted : undefined,
  };
}

/** A sentence for a report, or none if no code changed. */
export function coverageLines(coverage: CoverageResult | undefined): string[] {
  if (!coverage?.changed_lines) return [];
  const unknown = coverage.unmeasured.length > 0 ? ', and some could not be measured' : '';
  return [`${coverage.executed_lines} of ${plural(coverage.changed_lines, 'changed line')} ran${unknown}.`];
}

/** A line for each thing that changed and does not count. */
export const outsideLines = (coverage: CoverageResult | undefined): string[] =>
  (coverage?.outside_app ?? []).map(({ file, reason }) => `${file}: ${reason}`);
