import { InvalidArgumentError } from 'commander';
import type { CliCommand } from '../../command.ts';
import { logLines, timelineLines } from './log-lines.ts';
import { summaryLines } from './summary-lines.ts';

function seconds(typed: string): number {
  if (Number(typed) > 0) return Number(typed);
  throw new InvalidArgumentError('Give a number of seconds above 0.');
}

export const showCommand: CliCommand = {
  usage: 'show [id]',
  description: 'print a run in full, the newest by default; at a terminal, open its trace too',
  format: 'pretty',
  flags(command) {
    command
      .option('--console', 'print the console messages')
      .option('--network', 'print the requests')
      .option('--timeline', 'print steps, messages and requests in order')
      .option('--last <seconds>', "only entries from the run's last seconds", seconds)
      .option('--filter <text>', 'only entries that hold this text, in any case');
  },
  async run({ options, args: [id], output, services, terminal }) {
    const { show } = await import('../../../operations/show.ts');
    const { view, document } = await show.call({ ...options, id }, services);
    output.answer(document, (colors) => {
      if (view === 'summary') return summaryLines(document, colors);
      return view === 'logs' ? logLines(document, colors) : timelineLines(document, colors);
    });
    if (view === 'summary' && document.artifacts.trace && terminal.interactive && !output.isJson) {
      const { viewTrace } = await import('../../../operations/view-trace.ts');
      await viewTrace.call({ trace: document.artifacts.trace }, services);
    }
    return 0;
  },
};
