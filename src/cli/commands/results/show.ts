import { InvalidArgumentError } from 'commander';
import { oneLine } from '../../../core/text.ts';
import { logLines, timelineLines } from '../../../report/terminal/log-lines.ts';
import { summaryLines } from '../../../report/terminal/summary-lines.ts';
import type { CliCommand, Invocation } from '../../command.ts';

function seconds(typed: string): number {
  if (Number(typed) > 0) return Number(typed);
  throw new InvalidArgumentError('Give a number of seconds above 0.');
}

async function showDom({
  options,
  args: [id],
  output,
  services,
}: Invocation<Record<string, unknown>>): Promise<number> {
  const { dom, ...rest } = options;
  const { domOperation } = await import('../../../operations/probe.ts');
  const selector = typeof dom === 'string' ? dom : undefined;
  const found = await domOperation.call({ id, selector, filter: rest.filter as string | undefined }, services);
  const { show } = await import('../../../operations/show.ts');
  const logs = rest.console || rest.network ? await show.call({ ...rest, id }, services) : undefined;
  output.answer({ ...logs?.document, ...found }, (colors) => [
    ...(logs?.view === 'logs' ? logLines(logs.document, colors) : []),
    colors.dim(`${oneLine(found.dom_query)}: ${found.count} found in ${found.snapshot}`),
    ...found.dom_matches.map(({ tag, attributes, text }) => {
      const opening = [tag, ...Object.entries(attributes).map(([name, value]) => `${name}="${value}"`)].join(' ');
      return `${colors.cyan(oneLine(`<${opening}>`))} ${oneLine(text)}`;
    }),
  ]);
  return 0;
}

export const showCommand: CliCommand = {
  usage: 'show [id]',
  description: 'print a run in full, the newest by default; at a terminal, open its trace too',
  format: 'pretty',
  flags(command) {
    command
      .option('--console', 'print the console messages')
      .option('--network', 'print the requests')
      .option('--dom [selector]', 'print elements of the stored page')
      .option('--timeline', 'print steps, messages and requests in order')
      .option('--last <seconds>', "only entries from the run's last seconds", seconds)
      .option('--filter <text>', 'only entries that hold this text, in any case');
  },
  async run(invocation) {
    const {
      options: { dom, ...options },
      args: [id],
      output,
      services,
      terminal,
    } = invocation;
    if (dom !== undefined) return showDom(invocation);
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
