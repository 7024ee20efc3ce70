import { oneLine, plural } from '../../../core/text.ts';
import { type CliCommand, CONFIG_FLAG } from '../../command.ts';

export const flowsCommand: CliCommand = {
  usage: 'flows',
  description: "list the project's flows",
  format: 'pretty',
  flags: (command) => command.option(...CONFIG_FLAG),
  async run({ options, output, services }) {
    const { flows } = await import('../../../operations/flows.ts');
    const result = await flows.call(options, services);
    output.answer(result, ({ bold, dim, yellow }) => [
      ...result.flows.flatMap(({ id, steps, assertions, description, skip, skip_reason }) => [
        `${bold(oneLine(id))}  ${dim(`${plural(steps, 'step')}, ${plural(assertions, 'assertion')}`)}`,
        ...(description ? [`  ${oneLine(description)}`] : []),
        ...(skip ? [yellow(`  skipped${skip_reason ? `: ${oneLine(skip_reason)}` : ''}`)] : []),
      ]),
      result.total ? dim(plural(result.total, 'flow')) : 'No flows. `looksee look URL` gives the selectors for one.',
    ]);
    return 0;
  },
};
