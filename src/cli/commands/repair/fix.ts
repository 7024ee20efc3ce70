import type { FixResult } from '../../../core/fix.ts';
import { oneLine, plainText, plural } from '../../../core/text.ts';
import type { FixReport } from '../../../operations/fix.ts';
import { aside, verdictMark } from '../../../report/terminal/marks.ts';
import type { Colors } from '../../../report/terminal/output.ts';
import { type CliCommand, CONFIG_FLAG, numberFlag } from '../../command.ts';

const VERDICTS = {
  fixed: 'passed',
  flaky: 'failed',
  unfixable: 'failed',
  not_reproduced: 'unverified',
  unverified: 'unverified',
} as const;

function fixLines(fix: FixResult, colors: Colors): string[] {
  const { status, failure, cause_type, attempts, cost_usd, message = '', expectation_changes = [] } = fix;
  const notes = [cause_type, attempts > 0 && plural(attempts, 'attempt'), cost_usd && `$${cost_usd.toFixed(2)}`];
  const labelled = { branch: fix.branch, review: fix.pr_url, 'push  ': fix.push_command };
  return [
    `${verdictMark(VERDICTS[status], colors)} ${colors.bold(status.replace('_', ' '))} ${oneLine(failure)} ${aside(notes, colors)}`.trimEnd(),
    ...expectation_changes.map((change) => colors.yellow(`  ! ${oneLine(change)}`)),
    ...plainText(message)
      .split('\n')
      .map((line) => `  ${line}`),
    ...Object.entries(labelled).flatMap(([label, text]) => (text ? `  ${colors.dim(label)} ${oneLine(text)}` : [])),
  ];
}

function reportLines({ fixes, run_id }: FixReport, colors: Colors): string[] {
  if (fixes.length > 0) return fixes.flatMap((fix) => fixLines(fix, colors));
  return [run_id ? `Nothing to fix: ${run_id} passed.` : 'No failure case is pending.'];
}

export const fixCommand: CliCommand = {
  usage: 'fix [run]',
  description: 'repair the failures of a run, each on a branch of its own, and open pull requests',
  format: 'auto',
  flags: (command) =>
    command
      .option(...CONFIG_FLAG)
      .option('--from <dir>', 'fix the failure-case files in this folder, in place of a run')
      .option('--watch', 'with --from: go on with each new case; JSON comes one document a line')
      .option('--validate <command>', "with --from: the command that runs a case's script")
      .option('--no-pr', 'leave the branch local')
      .option('--push-snapshot', 'push the branch even if the tree that failed holds unpushed work')
      .option('--allow-expectation-changes', 'let a fix change an expected value')
      .option('--branch-prefix <prefix>', "what comes before the failure's id in the name of its branch")
      .option('--model <name>', 'the Claude model; sonnet by default')
      .option('--max-attempts <n>', 'attempts at one failure; 3 by default', numberFlag)
      .option('--max-turns <n>', 'turns of one attempt; 20 by default', numberFlag)
      .option('--max-budget-usd <n>', 'US dollars for one failure; 5 by default', numberFlag),
  async run({ options, args, output, services }) {
    const { validate, branchPrefix, model, maxAttempts, maxTurns, maxBudgetUsd, ...rest } = options;
    const { fixOperation, fixReport } = await import('../../../operations/fix.ts');
    const show = (report: FixReport) => output.answer(report, (colors) => reportLines(report, colors));
    const request = {
      ...rest,
      run: args[0],
      ai: { model, maxTurns, maxBudgetUsd },
      git: { fixBranchPrefix: branchPrefix },
      validation: { stepwrightPath: validate },
      fixing: { maxAttempts },
    };
    const report = await fixOperation((fix) => show(fixReport([fix]))).call(request, services);
    if (!options.watch) show(report);
    return report.exit_code;
  },
};
