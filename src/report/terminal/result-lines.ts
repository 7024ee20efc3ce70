import type { Defect } from '../../core/defect.ts';
import type { LaneDecision } from '../../core/lane.ts';
import { oneLine, plainText, plural } from '../../core/text.ts';
import type { Verdict } from '../../core/verdict.ts';
import { outsideLines } from '../coverage-result.ts';
import type { RunFailure, RunResult } from '../run-result.ts';
import type { VerifyFinding, VerifyResult } from '../verify-result.ts';
import { modelLines } from './model-lines.ts';
import type { Colors } from './output.ts';

const MOST_FAILURES = 20;

function failureLines(failure: RunFailure, { bold, dim, red, yellow }: Colors): string[] {
  const { type, flow, viewport, step, assertion, detail, fix_hint, findings = [], suggested_selectors = [] } = failure;
  const place = [viewport && `@${viewport}`, step && `step ${step}`, assertion].filter(Boolean).join(', ');
  const mark = type === 'source_edit_warning' ? yellow('!') : red('✗');
  const labelled = (label: string, text: string) => `  ${dim(label.padEnd(6))} ${oneLine(text)}`;
  return [
    '',
    `${mark} ${bold(oneLine(flow ?? type))} ${dim(place)}`.trimEnd(),
    `  ${oneLine(detail)}`,
    ...findings.map(({ summary }) => labelled('cause', summary)),
    ...suggested_selectors.slice(0, 1).map(({ selector }) => labelled('near', selector)),
    labelled('fix', findings[0]?.suggestion ?? fix_hint),
  ];
}

function defectLines(defects: Defect[], { dim, yellow }: Colors): string[] {
  return defects.flatMap(({ message, hint }) => [
    '',
    `${yellow('?')} ${plainText(message).replaceAll('\n', '\n  ')}`,
    `  ${dim(oneLine(hint))}`,
  ]);
}

export function verdictWord(verdict: Verdict, { bold, green, red, yellow }: Colors): string {
  return bold({ passed: green, failed: red, unverified: yellow }[verdict](verdict.toUpperCase()));
}

/** A result, for a person. */
export function runSummary(result: RunResult, colors: Colors): string[] {
  const { dim, yellow } = colors;
  const { verdict, failures, defects, flows, warnings = [], skipped_optional_steps: skipped = [] } = result;
  const tally = (['passed', 'failed', 'flaky', 'unverified'] as const)
    .map((kind) => [flows.filter((flow) => flow.verdict === kind).length, kind] as const)
    .filter(([count]) => count > 0)
    .map(([count, kind]) => `${count} ${kind}`);
  const unlisted = failures.length - MOST_FAILURES;
  return [
    ...failures.slice(0, MOST_FAILURES).flatMap((failure) => failureLines(failure, colors)),
    ...(unlisted > 0 ? ['', dim(`… and ${plural(unlisted, 'more failure')}`)] : []),
    ...modelLines(result, colors),
    ...(result.findings ?? []).map(({ summary }) => yellow(`? ${oneLine(summary)}`)),
    ...(result.ai_summary ? [`${dim('The model thinks:')} ${result.ai_summary.likely_root_cause}`] : []),
    ...(result.saved_flow ? [`Saved as the flow "${oneLine(result.saved_flow)}".`] : []),
    ...defectLines(defects, colors),
    ...warnings.map((warning) => yellow(`! ${oneLine(warning)}`)),
    ...skipped.map(({ flow, action, target }) => dim(oneLine(`- ${flow}: skipped the optional ${action} ${target}`))),
    '',
    `${verdictWord(verdict, colors)} ${plural(flows.length, 'flow')} in ${(result.duration_ms / 1000).toFixed(1)} s: ${tally.join(', ')}`,
    ...(result.timeline_url ? [dim(`Dashboard: ${result.timeline_url}`)] : []),
    ...(verdict === 'failed' ? [dim(`More: ${result.show_command}`)] : []),
  ];
}

function findingLines(finding: VerifyFinding, { bold, cyan, dim, red }: Colors): string[] {
  const { code, blocking, flow, viewport, summary, also_in, hint, preexisting, accepted } = finding;
  const notes = [
    code,
    viewport && `@${viewport}`,
    also_in && `and ${also_in} more`,
    preexisting && 'preexisting',
    accepted && 'accepted',
  ];
  return [
    '',
    [blocking ? red('✗') : cyan('•'), flow && bold(oneLine(flow)), dim(notes.filter(Boolean).join(', '))]
      .filter(Boolean)
      .join(' '),
    ...plainText(summary)
      .split('\n')
      .map((line) => `  ${line}`),
    ...(hint ? [`  ${dim(oneLine(hint))}`] : []),
  ];
}

export function verifyLines(result: VerifyResult, colors: Colors): string[] {
  const { dim, yellow } = colors;
  const { findings, defects, warnings = [], head, base, checked, accepted_in, diff_command, show_command } = result;
  const compared = head ? `: ${oneLine([head, base].filter(Boolean).join(' against '))}` : '';
  return [
    ...findings.flatMap((finding) => findingLines(finding, colors)),
    ...modelLines(result, colors),
    ...defectLines(defects, colors),
    ...outsideLines(result.coverage).map((line) => dim(`Not counted: ${oneLine(line)}`)),
    ...warnings.map((warning) => yellow(`! ${oneLine(warning)}`)),
    '',
    `${verdictWord(result.verdict, colors)} ${plural(checked, 'flow')} in ${(result.duration_ms / 1000).toFixed(1)} s${compared}`,
    ...(accepted_in ? [`The acceptances are in ${accepted_in}: commit it.`] : []),
    dim(diff_command ? `Screens: ${diff_command}` : `More: ${show_command}`),
  ];
}

export const nextLine = ({ next, next_reason }: LaneDecision): string => `Next: ${next}. ${oneLine(next_reason)}`;
