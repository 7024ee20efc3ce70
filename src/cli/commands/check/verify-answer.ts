import type { Command } from 'commander';
import type { LaneDecision } from '../../../core/lane.ts';
import { oneLine, plainText, plural } from '../../../core/text.ts';
import type { Services } from '../../../pipeline/services.ts';
import { outsideLines } from '../../../report/coverage-result.ts';
import type { Reportable } from '../../../report/markdown.ts';
import type { StoredRun } from '../../../report/stored-run.ts';
import type { VerifyFinding, VerifyResult } from '../../../report/verify-result.ts';
import { modelLines } from '../../model-lines.ts';
import type { Colors, Output } from '../../output.ts';
import { defectLines, verdictWord } from './run-summary.ts';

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

function summary(result: VerifyResult, colors: Colors): string[] {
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

export const reportFlags = (command: Command): Command =>
  command
    .option('--markdown <file>', 'write a Markdown report')
    .option('--comment', 'keep that report in one comment on the pull request; it needs GITHUB_TOKEN');

type Reporter = (outcome: Reportable) => Promise<void>;

export function reporterFor(flags: { markdown?: string; comment?: boolean }, services: Services): Reporter {
  return async (outcome) => {
    if (flags.markdown === undefined && !flags.comment) return;
    await (await import('../../../report/publish.ts')).publishReport(outcome, flags, services);
  };
}

export const nextLine = ({ next, next_reason }: LaneDecision): string => `Next: ${next}. ${oneLine(next_reason)}`;

/** Prints an ended verification, with what its lane should do next, and resolves to the exit code. */
export async function answerVerification(
  stored: StoredRun,
  { output, services, report, more }: { output: Output; services: Services; report: Reporter; more?: object },
): Promise<number> {
  const { verifyResult, wholeVerifyResult } = await import('../../../report/verify-result.ts');
  const { run, link } = stored;
  const lane = run.origin?.lane;
  const ruling = lane
    ? await (await import('../../../repair/lanes/verify-lane.ts')).ruleOnLaneRun(services, lane, run)
    : undefined;
  await report(wholeVerifyResult(stored));
  const result = verifyResult(stored);
  output.answer({ ...more, ...result, ...ruling }, (colors) => [
    ...summary(wholeVerifyResult(stored), colors),
    ...(link ? [colors.dim(`Dashboard: ${link}`)] : []),
    ...(ruling ? [nextLine(ruling)] : []),
  ]);
  return result.exit_code;
}
