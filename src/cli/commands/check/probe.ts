import { oneLine } from '../../../core/text.ts';
import { type CliCommand, CONFIG_FLAG } from '../../command.ts';

export const probeCommand: CliCommand = {
  usage: 'probe [id]',
  description: 'try selectors and texts on the page that a run stored',
  format: 'pretty',
  flags: (command) =>
    command
      .option(...CONFIG_FLAG)
      .option('-s, --selector <selectors...>', 'selectors or aliases to try')
      .option('-t, --text <texts...>', 'texts to look for'),
  async run({ options, args: [id], output, services }) {
    const { probeOperation } = await import('../../../operations/probe.ts');
    const result = await probeOperation.call({ ...options, id }, services);
    output.answer(result, ({ dim, green, red }) =>
      result.queries.flatMap(({ query, count, matches }) => [
        `${count ? green('✓') : red('✗')} ${oneLine(query)} ${dim(`${count} found`)}`,
        ...matches.map(({ excerpt, visible }) => `  ${excerpt}${visible ? '' : dim(' (not visible)')}`),
      ]),
    );
    return result.exit_code;
  },
};
