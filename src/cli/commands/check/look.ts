import { oneLine } from '../../../core/text.ts';
import { EXIT_CODES } from '../../../core/verdict.ts';
import { type CliCommand, CONFIG_FLAG, numberFlag } from '../../command.ts';

export const lookCommand: CliCommand = {
  usage: 'look [url]',
  description: 'outline a page, with a working selector for each control; it needs no configuration',
  format: 'pretty',
  flags: (command) =>
    command
      .option(...CONFIG_FLAG)
      .option('--use-state <name>', 'look with a saved login')
      .option('--timeout <ms>', 'the limit for loading the page', numberFlag)
      .option('--ignore-https-errors', 'accept a self-signed certificate')
      .option('--show-browser', 'show the browser window')
      .option('--skip-download', 'never download a browser'),
  async run({ options, args: [url], output, services }) {
    const { lookOperation } = await import('../../../operations/look.ts');
    const result = await lookOperation.call({ ...options, url }, services);
    const { title, status, problem, outline = [], omitted_items, text, errors = [], failed_requests = [] } = result;
    output.answer(result, ({ bold, dim, red }) => [
      ...(result.url ? [`${bold(title || '(no title)')} ${dim(`${result.url} ${status}`)}`] : []),
      ...outline.map((line) => `  ${oneLine(line)}`),
      ...(omitted_items ? [dim(`  … and ${omitted_items} more`)] : []),
      ...(text ? [`${dim('Text:')} ${text}`] : []),
      ...[problem ?? [], errors, failed_requests].flat().map((line) => red(`✗ ${oneLine(line)}`)),
      ...(result.screenshot ? [`${dim('Screenshot:')} ${result.screenshot}`] : []),
    ]);
    return EXIT_CODES[result.verdict];
  },
};
