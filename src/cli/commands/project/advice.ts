import type { CliCommand } from '../../command.ts';

function advice(usage: string, description: string, text: string): CliCommand {
  return {
    usage,
    description,
    async run({ output }) {
      output.lines([text]);
      return 0;
    },
  };
}

/** Verfix manages its containers with these. They answer, so that scripts written for it keep working. */
export const ADVICE_COMMANDS: CliCommand[] = [
  advice('start', 'say that nothing needs starting', 'Nothing needs starting: `looksee run` opens its own browser.'),
  advice(
    'stop',
    'say that nothing needs stopping',
    'Nothing needs stopping. `looksee daemon stop` closes a waiting browser at once.',
  ),
  {
    ...advice('logs', "say where a run's logs are", 'Logs are kept with each run: `looksee show --timeline` has them.'),
    flags: (command) => command.option('--tail [lines]', 'accepted for Verfix; it changes nothing'),
  },
  advice(
    'update',
    'say how to update Looksee',
    'Update Looksee the way you installed it, then run `looksee init --yes` to renew the agent instructions.',
  ),
];
