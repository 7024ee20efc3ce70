import type { Finding } from '../../core/finding.ts';
import { DEFAULTS } from '../../core/limits.ts';
import { clip, oneLine, plainText } from '../../core/text.ts';
import { findingDetails, findingPlace } from '../finding-text.ts';
import type { RunHeading, RunSummary } from '../run-summary.ts';
import { levelMark, verdictMark } from './marks.ts';
import { modelLines } from './model-lines.ts';
import type { Colors } from './output.ts';

const indented = (lines: string[]): string[] => lines.map((line) => `  ${line}`);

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

function flowLine({ flow, viewport, outcomes }: RunSummary['flows'][number], colors: Colors): string {
  const marks = outcomes.map((outcome) => verdictMark(outcome, colors)).join('') || verdictMark('unverified', colors);
  const notes = [viewport !== DEFAULTS.viewport.name && ` @${viewport}`, outcomes.length === 0 && ' did not run'];
  return `${marks} ${oneLine(flow)}${colors.dim(notes.filter(Boolean).join(''))}`;
}

function findingLines(finding: Finding, colors: Colors): string[] {
  const mark = levelMark(finding.blocking ? 'failure' : 'warning', colors);
  return [
    `${mark} ${colors.bold(oneLine(finding.code))} ${colors.dim(findingPlace(finding))}`.trimEnd(),
    ...indented([...plainText(finding.summary).split('\n'), ...findingDetails(finding)]),
  ];
}

export function summaryLines(summary: RunSummary, colors: Colors): string[] {
  const blocks = [
    [headingLine(summary, colors), colors.dim(`  ${oneLine(summary.url)}`)],
    summary.flows.map((flow) => flowLine(flow, colors)),
    ...summary.findings.map((finding) => findingLines(finding, colors)),
    ...summary.defects.map(({ code, flow = '', message, hint }) => [
      `${verdictMark('unverified', colors)} ${colors.bold(code)} ${colors.dim(oneLine(flow))}`.trimEnd(),
      ...indented([oneLine(message), `hint: ${oneLine(hint)}`]),
    ]),
    modelLines({ ...summary, visual: undefined }, colors).slice(1),
    summary.warnings.map((text) => `${levelMark('warning', colors)} ${oneLine(text)}`),
    Object.entries(summary.artifacts).map(
      ([name, file]) => `${colors.dim(oneLine(name).padEnd(17))} ${plainText(file)}`,
    ),
  ];
  return blocks.filter((lines) => lines.length > 0).flatMap((lines, index) => (index ? ['', ...lines] : lines));
}
