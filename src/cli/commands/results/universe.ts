import { plural } from '../../../core/text.ts';
import type { CliCommand } from '../../command.ts';

export const universeCommand: CliCommand = {
  usage: 'universe [run]',
  description: 'serve one side of a verify run live, and print its address',
  format: 'pretty',
  flags: (command) =>
    command
      .option('--flow <id>', 'print the page on which this flow ended')
      .option('--side <side>', '"base" or "head" (the default)')
      .option('--stop', "end this project's universes, or those of the run or side that is named"),
  async run({ options, args: [id], output, services }) {
    const [{ universeOperation }, { daemonUniverses }] = await Promise.all([
      import('../../../operations/universe.ts'),
      import('../../../daemon/universe-client.ts'),
    ]);
    const result = await universeOperation(daemonUniverses).call({ ...options, id }, services);
    output.answer(result, () => {
      if ('url' in result) return [result.url];
      return [result.stopped > 0 ? `Stopped ${plural(result.stopped, 'universe')}.` : 'No universe is running.'];
    });
    return 0;
  },
};
