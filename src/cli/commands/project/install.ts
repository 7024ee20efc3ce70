import { levelMark } from '../../../report/terminal/marks.ts';
import type { CliCommand } from '../../command.ts';

export const installCommand: CliCommand = {
  usage: 'install',
  description: "find a browser, else download Playwright's, else install the system's package",
  format: 'pretty',
  async run({ output, services }) {
    const { install } = await import('../../../operations/install.ts');
    const result = await install.call({}, services);
    output.answer(result, (colors) => [`${levelMark('ok', colors)} Browser: ${result.executable}`]);
    return 0;
  },
};
