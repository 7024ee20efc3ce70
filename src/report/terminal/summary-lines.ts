import { DEFAULTS } from '../../core/limits.ts';
import { clip, oneLine, plainText } from '../../core/text.ts';
import { findingDetails, findingPlace } from '../finding-text.ts';
import { groupedFindings } from '../grouped-findings.ts';
import type { RunHeading, RunSummary } from '../run-summary.ts';
import { levelMark, verdictMark } from './marks.ts';
import type { Colors } from './output.ts';
import { entryLines, modelLines } from './result-lines.ts';

export function headingLine(heading: RunHeading, colors: Colors): string {
  const { execution_id, kind, status, verdict, created_at, duration_ms, task, url } = heading;
  const state = status !== 'done' ? status : kind === 'look' ? kind : verdict;
  return [
    `${verdictMark(verdict, colors)} ${state.padEnd(11)}`,
    colors.bold(oneLine(execution_id)),
    colors.dim(`${oneLine(created_at).replace(/\.\d+Z$/, 'Z')} ${(duration_ms / 1000).toFixed(1).padStart(5)} s`),
    clip(oneLine(task || url), 60),
  ].join(' ');
}

function flowLine(
  { flow, viewport, verdict, outcomes, unaffected }: RunSummary['flows'][number],
  colors: Colors,
): string {
  const played =
    outcomes.some((outcome) => outcome !== verdict) && ` (its steps and assertions: ${outcomes.join(', ')})`;
  const notes = [
    viewport !== DEFAULTS.viewport.name && ` @${viewport}`,
    outcomes.length ? played : ' did not run',
    unaffected && ' unaffected, and skipped',
  ];
  const mark = verdictMark(verdict === 'flaky' ? 'failed' : verdict, colors);
  return `${mark} ${oneLine(flow)}${colors.dim(notes.filter(Boolean).join(''))}`;
}

export function summaryLines(summary: RunSummary, colors: Colors): string[] {
  const block = (lines: string[]) => (lines.length > 0 ? ['', ...lines] : []);
  const artifactLine = ([name, file]: [string, string]) => `${colors.dim(oneLine(name).padEnd(17))} ${plainText(file)}`;
  return [
    headingLine(summary, colors),
    colors.dim(`  ${oneLine(summary.url)}`),
    ...block(summary.flows.map((flow) => flowLine(flow, colors))),
    ...groupedFindings(summary).flatMap((finding) => {
      const mark = levelMark(finding.blocking ? 'failure' : 'warning', colors);
      const body = [plainText(finding.summary), ...findingDetails(finding)];
      return entryLines(mark, finding.code, findingPlace(finding), body, colors);
    }),
    ...summary.defects.flatMap(({ code, flow = '', message, hint }) => {
      const body = [oneLine(message), `hint: ${oneLine(hint)}`];
      return entryLines(verdictMark('unverified', colors), code, oneLine(flow), body, colors);
    }),
    ...modelLines({ ...summary, visual: undefined }, colors),
    ...block(summary.warnings.map((text) => `${levelMark('warning', colors)} ${oneLine(text)}`)),
    ...block(Object.entries(summary.artifacts).map(artifactLine)),
  ];
}
