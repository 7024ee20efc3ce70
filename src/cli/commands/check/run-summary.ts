import { oneLine, plural } from '../../../core/text.ts';
import type { RunFailure, RunResult } from '../../../operations/run-result.ts';
import type { Colors } from '../../output.ts';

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

/** A result, for a person. */
export function runSummary(result: RunResult, colors: Colors): string[] {
  const { bold, dim, green, red, yellow } = colors;
  const { verdict, failures, defects, flows, warnings = [], skipped_optional_steps: skipped = [] } = result;
  const tally = (['passed', 'failed', 'flaky', 'unverified'] as const)
    .map((kind) => [flows.filter((flow) => flow.verdict === kind).length, kind] as const)
    .filter(([count]) => count > 0)
    .map(([count, kind]) => `${count} ${kind}`);
  const paint = { passed: green, failed: red, unverified: yellow }[verdict];
  const unlisted = failures.length - MOST_FAILURES;
  return [
    ...failures.slice(0, MOST_FAILURES).flatMap((failure) => failureLines(failure, colors)),
    ...(unlisted > 0 ? ['', dim(`… and ${plural(unlisted, 'more failure')}`)] : []),
    ...defects.flatMap(({ message, hint }) => ['', `${yellow('?')} ${oneLine(message)}`, `  ${dim(oneLine(hint))}`]),
    ...warnings.map((warning) => yellow(`! ${oneLine(warning)}`)),
    ...skipped.map(({ flow, action, target }) => dim(oneLine(`- ${flow}: skipped the optional ${action} ${target}`))),
    '',
    `${bold(paint(verdict.toUpperCase()))} ${plural(flows.length, 'flow')} in ${(result.duration_ms / 1000).toFixed(1)} s: ${tally.join(', ')}`,
    ...(verdict === 'failed' ? [dim(`More: ${result.show_command}`)] : []),
  ];
}
