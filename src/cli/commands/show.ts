import { z } from 'zod';
import { serveTrace } from '../../browser/capture/trace-viewer.ts';
import { option } from '../../core/options.ts';
import { oneLine } from '../../core/text.ts';
import { showOperation } from '../../operations/show.ts';
import { logLines, timelineLines } from '../../report/terminal/log-lines.ts';
import { summaryLines } from '../../report/terminal/summary-lines.ts';
import { defineCommand, type Invocation } from '../command.ts';

const input = showOperation.input.extend({
  dom: option(z.union([z.string(), z.boolean()]), 'Print elements of the stored page.', { value: '[selector]' }),
});

async function showDom({ options: { dom, ...rest }, output, services }: Invocation<typeof input>): Promise<void> {
  const { domOperation } = await import('../../operations/probe.ts');
  const selector = typeof dom === 'string' ? dom : undefined;
  const found = await domOperation.call({ id: rest.id, selector, filter: rest.filter }, services);
  const logs = rest.console || rest.network ? await showOperation.call(rest, services) : undefined;
  output.answer({ ...logs?.document, ...found }, (colors) => [
    ...(logs?.view === 'logs' ? logLines(logs.document, colors) : []),
    colors.dim(`${oneLine(found.dom_query)}: ${found.count} found in ${found.snapshot}`),
    ...found.dom_matches.map(({ tag, attributes, text }) => {
      const opening = [tag, ...Object.entries(attributes).map(([name, value]) => `${name}="${value}"`)].join(' ');
      return `${colors.cyan(oneLine(`<${opening}>`))} ${oneLine(text)}`;
    }),
  ]);
}

export const showCommand = defineCommand({
  description: showOperation.description,
  input,
  args: '[id]',
  format: 'pretty',
  async run(invocation) {
    const { options, output, services, terminal } = invocation;
    if (options.dom !== undefined) return showDom(invocation);
    const { view, document } = await showOperation.call(options, services);
    output.answer(document, (colors) => {
      if (view === 'summary') return summaryLines(document, colors);
      return view === 'logs' ? logLines(document, colors) : timelineLines(document, colors);
    });
    if (view === 'summary' && document.artifacts.trace && terminal.interactive && !output.isJson) {
      await serveTrace(services, document.artifacts.trace);
    }
  },
});
