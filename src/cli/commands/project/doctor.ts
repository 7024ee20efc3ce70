import { oneLine, plural } from '../../../core/text.ts';
import { levelMark } from '../../../report/terminal/marks.ts';
import type { CliCommand } from '../../command.ts';

export const doctorCommand: CliCommand = {
  usage: 'doctor',
  description: 'check all that a run needs; exits 1 if something is missing',
  format: 'pretty',
  flags: (command) => command.option('--check-connectivity', 'accepted for Verfix; it changes nothing'),
  async run({ output, services }) {
    const { doctor } = await import('../../../operations/doctor.ts');
    const result = await doctor.call({}, services);
    output.answer(result, (colors) => [
      colors.bold(`Looksee ${result.version.current}`),
      ...result.details.map(({ level, text }) => `${levelMark(level, colors)} ${oneLine(text)}`),
      colors.dim(`${plural(result.failures, 'failure')}, ${plural(result.warnings, 'warning')}`),
    ]);
    return result.passed ? 0 : 1;
  },
};
