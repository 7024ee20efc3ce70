import { oneLine } from '../../core/text.ts';
import { runStatusOperation, statusOperation } from '../../operations/status.ts';
import { summarizeRun } from '../../report/run-summary.ts';
import { levelMark, verdictMark } from '../../report/terminal/marks.ts';
import { summaryLines } from '../../report/terminal/summary-lines.ts';
import { defineCommand, type Invocation } from '../command.ts';

async function printRun(id: string, { output, services }: Invocation): Promise<void> {
  const found = await runStatusOperation.call({ id }, services);
  const summary = await summarizeRun(found);
  output.answer(found.record, (colors) => summaryLines(summary, colors));
}

async function printProject({ output, services }: Invocation): Promise<void> {
  const result = await statusOperation.call({}, services);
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

export const statusCommand = defineCommand({
  description: "Say whether the project is ready and how its last run went; with an id, print that run's record.",
  input: runStatusOperation.input.partial(),
  args: '[id]',
  format: 'pretty',
  run: (call) => (call.options.id === undefined ? printProject(call) : printRun(call.options.id, call)),
});
