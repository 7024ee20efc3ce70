import type { Defect } from '../../core/defect.ts';
import { findingHas } from '../../core/finding-codes.ts';
import type { LaneDecision } from '../../core/lane.ts';
import { criterionOutcome } from '../../core/outcome.ts';
import { clip, oneLine, plainText, plural } from '../../core/text.ts';
import type { Verdict } from '../../core/verdict.ts';
import { outsideLines } from '../coverage-result.ts';
import { checkedFlows, findingPlace, findingRemarks } from '../finding-text.ts';
import { groupLine } from '../grouped-findings.ts';
import type { ModelResults } from '../model-results.ts';
import type { RunFailure, RunResult } from '../run-result.ts';
import type { VerifyFinding, VerifyResult } from '../verify-result.ts';
import { levelMark, verdictMark } from './marks.ts';
import type { Colors } from './output.ts';

const MOST_FAILURES = 20;

/** How the terminal lays out a finding or a defect: an empty line, a heading, and indented lines. */
export function entryLines(mark: string, title: string, notes: string, body: string[], colors: Colors): string[] {
  const heading = [mark, title && colors.bold(oneLine(title)), notes && colors.dim(notes)].filter(Boolean).join(' ');
  return ['', heading, ...body.flatMap((text) => text.split('\n')).map((line) => `  ${line}`)];
}

function failureLines(failure: RunFailure, colors: Colors): string[] {
  const { type, flow, detail, fix_hint, findings = [], suggested_selectors = [] } = failure;
  const labelled = (label: string, text: string) => `${colors.dim(label.padEnd(6))} ${oneLine(text)}`;
  const body = [
    oneLine(detail),
    ...findings.map(({ summary }) => labelled('cause', summary)),
    ...suggested_selectors.slice(0, 1).map(({ selector }) => labelled('near', selector)),
    labelled('fix', findings[0]?.suggestion ?? fix_hint),
  ];
  const mark = levelMark(findingHas({ code: type }, 'listed_as_failure') ? 'warning' : 'failure', colors);
  return entryLines(mark, flow ?? type, findingPlace({ ...failure, flow: undefined }), body, colors);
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
  if (verdict !== 'passed' && flows.every((flow) => flow.verdict === 'passed')) {
    tally.push(`the run as a whole ${verdict === 'failed' ? 'failed' : 'is unverified'}`);
  }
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

function findingLines(finding: VerifyFinding, colors: Colors): string[] {
  const { code, blocking, flow, viewport, summary, hint } = finding;
  const notes = [code, findingPlace({ viewport }), ...findingRemarks(finding)].filter(Boolean).join(', ');
  const asides = [groupLine(finding), hint].flatMap((line) => (line ? colors.dim(oneLine(line)) : []));
  const body = [plainText(summary), ...asides];
  return entryLines(blocking ? colors.red('✗') : colors.cyan('•'), flow ?? '', notes, body, colors);
}

export function verifyLines(result: VerifyResult, colors: Colors): string[] {
  const { dim, yellow } = colors;
  const { findings, defects, warnings = [], head, base, accepted_in, diff_command, show_command } = result;
  const compared = head ? `: ${oneLine([head, base].filter(Boolean).join(' against '))}` : '';
  return [
    ...findings.flatMap((finding) => findingLines(finding, colors)),
    ...modelLines(result, colors),
    ...defectLines(defects, colors),
    ...outsideLines(result.coverage).map((line) => dim(`Not counted: ${oneLine(line)}`)),
    ...warnings.map((warning) => yellow(`! ${oneLine(warning)}`)),
    '',
    `${verdictWord(result.verdict, colors)} ${checkedFlows(result)} in ${(result.duration_ms / 1000).toFixed(1)} s${compared}`,
    ...(accepted_in ? [`The acceptances are in ${accepted_in}: commit it.`] : []),
    dim(diff_command ? `Screens: ${diff_command}` : `More: ${show_command}`),
  ];
}

export const nextLine = ({ next, next_reason }: LaneDecision): string => `Next: ${next}. ${oneLine(next_reason)}`;

/** A model's part in a run, for a person. */
export function modelLines(
  { criteria = [], to_judge, intent, healed = [], ai_usage: usage }: ModelResults,
  colors: Colors,
): string[] {
  const { dim, yellow } = colors;
  const lines = [
    ...criteria.map((judgement) => {
      const { number, criterion, verdict, confidence = '', by } = judgement;
      const said = by ? `${verdict}, by the caller's own word` : `${verdict} ${confidence}`.trim();
      const name = `${number ? `${number}. ` : ''}${clip(oneLine(criterion), 200)}`;
      return `${verdictMark(criterionOutcome(judgement), colors)} ${name} ${dim(said)}`;
    }),
    ...(to_judge?.screens ?? []).map(({ flow, picture }) => dim(`${oneLine(flow)}: ${picture}`)),
    ...(to_judge ? [dim(`To rule on them yourself: ${to_judge.command}`)] : []),
    ...(intent?.asked ?? []).map((request) => `${dim('asked')} ${oneLine(request)}`),
    ...healed.flatMap(({ flow, from, to, by, edit, written }) => [
      `${yellow('~')} ${oneLine(`${flow}: healed ${from} → ${to}`)} ${dim(`by ${by}`)}`,
      dim(`  ${written ? 'Written to' : '--write would set'} ${oneLine(edit.path)}`),
    ]),
  ];
  if (usage) {
    const { model, calls, input_tokens, output_tokens } = usage;
    lines.push(dim(`${oneLine(model)}: ${plural(calls, 'call')}, ${input_tokens} tokens in, ${output_tokens} out`));
  }
  return lines.length ? ['', ...lines] : [];
}
