// Verfix manages its containers with these commands. They answer, so that scripts written for it keep working.
import { z } from 'zod';
import { option, verfixOption } from '../../core/options.ts';
import type { CliCommand } from '../command.ts';

function advice(text: string, options = {}): CliCommand {
  return { description: text, input: z.strictObject(options), run: async ({ output }) => output.lines([text]) };
}

export const startCommand = advice('Nothing needs starting: `looksee run` opens its own browser.');
export const stopCommand = advice('Nothing needs stopping. `looksee daemon stop` closes a waiting browser at once.');
export const logsCommand = advice('Logs are kept with each run: `looksee show --timeline` has them.', {
  tail: option(z.string(), `${verfixOption.description}`, { value: '[lines]' }),
});
export const updateCommand = advice(
  'Update Looksee the way you installed it, then run `looksee init --yes` to renew the agent instructions.',
);
