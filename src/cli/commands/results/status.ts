import { oneLine } from '../../../core/text.ts';
import { levelMark, verdictMark } from '../../../report/terminal/marks.ts';
import { summaryLines } from '../../../report/terminal/summary-lines.ts';
import type { CliCommand, Invocation } from '../../command.ts';

async function printRun(id: string, { output, services }: Invocation<unknown>): Promise<void> {
  const { runStatus } = await import('../../../operations/status.ts');
  const { summarizeRun } = await import('../../../report/run-summary.ts');
  const found = await runStatus.call({ id }, services);
  const summary = await summarizeRun(found);
  output.answer(found.record, (colors) => summaryLines(summary, colors));
}

async function printProject({ output, services }: Invocation<unknown>): Promise<void> {
  const { status } = await import('../../../operations/status.ts');
  const result = await status.call({}, services);
  const { config_found, chromium_installed, last_run } = result;
  output.answer(result, (colors) => {
    const need = (name: string, found: boolean, command: string) =>
      `${levelMark(found ? 'ok' : 'failure', colors)} ${name}: ${found ? 'found' : `missing. Run \`${command}\`.`}`;
    return [
      need('Configuration', config_found, 'looksee init'),
      need('Browser', chromium_installed, 'looksee install'),
      last_run
        ? `${verdictMark(last_run.verdict, colors)} Last run: ${last_run.verdict} ${colors.dim(oneLine(last_run.execution_id))}`
        : colors.dim('  Last run: none'),
    ];
  });
}

export const statusCommand: CliCommand = {
  usage: 'status [id]',
  description: "say whether the project is ready and how its last run went; with an id, print that run's record",
  format: 'pretty',
  async run(invocation) {
    const [id] = invocation.args;
    await (id === undefined ? printProject(invocation) : printRun(id, invocation));
    return 0;
  },
};
