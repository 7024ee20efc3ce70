import type { ChangeCoverage } from '../core/coverage.ts';
import { clip, plural } from '../core/text.ts';

export interface CoverageResult {
  changed_lines: number;
  executed_lines: number;
  unexercised: { file: string; lines: number[] }[];
  unmeasured: { file: string; reason: string }[];
  /** What the two lists leave out. The diff page has it all. */
  omitted?: { files: number; lines: number };
}

const MOST_FILES = 6;
const MOST_LINES = 20;
const sum = (counts: number[]): number => counts.reduce((all, one) => all + one, 0);

export function coverageResult({ files }: ChangeCoverage): CoverageResult {
  const [idle, unknown] = [files.filter((one) => one.unexercised.length), files.filter((one) => one.unmeasured.length)];
  const unexercised = idle
    .slice(0, MOST_FILES)
    .map((one) => ({ file: clip(one.file, 150), lines: one.unexercised.slice(0, MOST_LINES) }));
  const unmeasured = unknown.slice(0, MOST_FILES).map(({ file, reason = '' }) => ({ file: clip(file, 150), reason }));
  const omitted = {
    files: idle.length + unknown.length - unexercised.length - unmeasured.length,
    lines: sum(idle.map((one) => one.unexercised.length)) - sum(unexercised.map(({ lines }) => lines.length)),
  };
  return {
    changed_lines: sum(files.map((one) => one.executed.length + one.unexercised.length + one.unmeasured.length)),
    executed_lines: sum(files.map(({ executed }) => executed.length)),
    unexercised,
    unmeasured,
    omitted: omitted.files + omitted.lines > 0 ? omitted : undefined,
  };
}

/** A sentence for a report, or none if no code changed. */
export function coverageLines(coverage: CoverageResult | undefined): string[] {
  if (!coverage?.changed_lines) return [];
  const unknown = coverage.unmeasured.length > 0 ? ', and some could not be measured' : '';
  return [`${coverage.executed_lines} of ${plural(coverage.changed_lines, 'changed line')} ran${unknown}.`];
}
