import { levelMark } from '../../../report/terminal/marks.ts';
import type { CliCommand } from '../../command.ts';

export const agentSetupCommand: CliCommand = {
  usage: 'agent-setup',
  description: 'tell an agent whether the project is set up, and how to set it up',
  format: 'json',
  async run({ output, services }) {
    const { agentSetup } = await import('../../../operations/agent-setup.ts');
    const result = await agentSetup.call({}, services);
    const { initialized, bootstrap } = result;
    output.answer(result, (colors) => [
      `${levelMark(initialized ? 'ok' : 'warning', colors)} The project is ${initialized ? '' : 'not '}set up.`,
      `  ${colors.cyan(bootstrap.command)}`,
      `  ${bootstrap.description}`,
    ]);
    return 0;
  },
};
