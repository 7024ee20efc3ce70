import { headingLine } from '../../../report/terminal/summary-lines.ts';
import type { CliCommand } from '../../command.ts';

export const listCommand: CliCommand = {
  usage: 'list',
  description: 'list the stored runs, newest first',
  format: 'pretty',
  async run({ output, services }) {
    const { list } = await import('../../../operations/list.ts');
    const result = await list.call({}, services);
    output.answer(result, (colors) =>
      result.total ? result.runs.map((run) => headingLine(run, colors)) : ['No runs are stored.'],
    );
    return 0;
  },
};
