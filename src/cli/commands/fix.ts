import { FIX_VERDICTS, type FixResult } from '../../core/fix.ts';
import { oneLine, plainText, plural } from '../../core/text.ts';
import { type FixReport, fixOperation, fixReport, fixRequestSchema } from '../../operations/fix.ts';
import { aside, verdictMark } from '../../report/terminal/marks.ts';
import type { Colors } from '../../report/terminal/output.ts';
import { defineCommand } from '../command.ts';

function fixLines(fix: FixResult, colors: Colors): string[] {
  const { status, failure, cause_type, attempts, cost_usd, message = '', expectation_changes = [] } = fix;
  const notes = [cause_type, attempts > 0 && plural(attempts, 'attempt'), cost_usd && `$${cost_usd.toFixed(2)}`];
  const labelled = { branch: fix.branch, review: fix.pr_url, 'push  ': fix.push_command };
  return [
    `${verdictMark(FIX_VERDICTS[status], colors)} ${colors.bold(status.replace('_', ' '))} ${oneLine(failure)} ${aside(notes, colors)}`.trimEnd(),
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

export const fixCommand = defineCommand({
  description: 'Repair the failures of a run, each on a branch of its own, and open pull requests.',
  input: fixRequestSchema,
  args: '[run]',
  format: 'auto',
  async run({ options, output, services }) {
    const show = (report: FixReport) => output.answer(report, (colors) => reportLines(report, colors));
    const report = await fixOperation((fix) => show(fixReport([fix]))).call(options, services);
    if (!options.watch) show(report);
    return report.exit_code;
  },
});
