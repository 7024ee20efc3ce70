import { oneLine, plural } from '../../../core/text.ts';
import { EXIT_CODES } from '../../../core/verdict.ts';
import { levelMark } from '../../../report/terminal/marks.ts';
import { type CliCommand, CONFIG_FLAG } from '../../command.ts';

export const validateCommand: CliCommand = {
  usage: 'validate',
  description: 'check the configuration without the app; exits 2 if it is wrong',
  format: 'pretty',
  flags: (command) => command.option(...CONFIG_FLAG),
  async run({ options, output, services }) {
    const { validate } = await import('../../../operations/validate.ts');
    const result = await validate.call(options, services);
    const { valid, errors, warnings } = result;
    output.answer(result, (colors) => [
      ...errors.map((text) => `${levelMark('failure', colors)} ${oneLine(text)}`),
      ...warnings.map((text) => `${levelMark('warning', colors)} ${oneLine(text)}`),
      valid
        ? `${levelMark('ok', colors)} The configuration is valid.`
        : colors.red(`The configuration has ${plural(errors.length, 'error')}.`),
    ]);
    return valid ? 0 : EXIT_CODES.unverified;
  },
};
