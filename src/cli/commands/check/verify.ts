import { INTERRUPTED, toDefect } from '../../../core/defect.ts';
import { oneLine, plainText, plural } from '../../../core/text.ts';
import type { Reportable } from '../../../operations/report/markdown.ts';
import type { VerifyFinding, VerifyResult } from '../../../operations/verify-result.ts';
import { type CliCommand, CONFIG_FLAG, CRITERIA_FLAG, FLOW_FLAG, numberFlag, VISUAL_FLAG } from '../../command.ts';
import { modelLines } from '../../model-lines.ts';
import type { Colors } from '../../output.ts';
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
    ...warnings.map((warning) => yellow(`! ${oneLine(warning)}`)),
    '',
    `${verdictWord(result.verdict, colors)} ${plural(checked, 'flow')} in ${(result.duration_ms / 1000).toFixed(1)} s${compared}`,
    ...(accepted_in ? [`The acceptances are in ${accepted_in}: commit it.`] : []),
    dim(diff_command ? `Screens: ${diff_command}` : `More: ${show_command}`),
  ];
}

export const verifyCommand: CliCommand = {
  usage: 'verify',
  description: 'start the app, compare the change with its base, and say what broke and what moved',
  format: 'auto',
  flags: (command) =>
    command
      .option(...CONFIG_FLAG)
      .option('--base <ref>', 'the commit to compare with; the merge-base with the default branch by default')
      .option('--commit <ref>', 'the commit to check; the working tree by default')
      .option('--base-url <url>', 'with --head-url: a running app to compare with')
      .option('--head-url <url>', 'with --base-url: a running app to check')
      .option(...FLOW_FLAG)
      .option('--fail-on-change', 'fail when text or pixels moved')
      .option('--accept', 'record the present changes as intended, in a file to commit')
      .option(...CRITERIA_FLAG)
      .option(...VISUAL_FLAG)
      .option(
        '--intent-transcript <file>',
        'a Claude Code or Codex transcript, or plain text, with what the user asked for',
      )
      .option('--require-coverage', 'exit 2 if changed code never ran')
      .option('--reach <on|off>', 'whether to try controls that lead to changed code; off for given addresses')
      .option('--save-flow <id>', 'store a path that found something as a flow')
      .option('--video', 'record each flow as WebM; it needs ffmpeg')
      .option('--timeout <ms>', 'the limit for each step', numberFlag)
      .option('--workers <n>', 'how many parallel flows or routes run at once', numberFlag)
      .option('--junit <file>', 'write a JUnit XML report')
      .option('--markdown <file>', 'write a Markdown report')
      .option('--comment', 'keep that report in one comment on the pull request; it needs GITHUB_TOKEN')
      .option('--show-browser', 'show the browser window')
      .option('--skip-download', 'never download a browser'),
  async run({ options: { accept, markdown, comment, ...request }, output, services }) {
    const { runOrder } = await import('../../../operations/queue/run-order.ts');
    const { verifyResult, wholeVerifyResult } = await import('../../../operations/verify-result.ts');
    const report = async (outcome: Reportable) => {
      if (markdown === undefined && !comment) return;
      const { publishReport } = await import('../../../operations/report/publish.ts');
      await publishReport(outcome, { markdown, comment }, services);
    };
    const stored = await runOrder({ kind: 'verify', request, accept }, services).catch(async (error) => {
      await report({ refusal: services.signal.aborted ? INTERRUPTED : toDefect(error) });
      throw error;
    });
    await report(wholeVerifyResult(stored));
    const result = verifyResult(stored);
    output.answer(result, (colors) => summary(wholeVerifyResult(stored), colors));
    return result.exit_code;
  },
};
