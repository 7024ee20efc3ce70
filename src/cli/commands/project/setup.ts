import { oneLine } from '../../../core/text.ts';
import { levelMark } from '../../../report/terminal/marks.ts';
import { type CliCommand, CONFIG_FLAG } from '../../command.ts';
import { proposalLines, roundLines } from './setup-lines.ts';

export const setupCommand: CliCommand = {
  usage: 'setup',
  description: 'propose a run-book that builds and serves the app, prove it, and commit it',
  format: 'pretty',
  flags(command) {
    command
      .option('-y, --yes', 'approve the proposal and the commit without asking')
      .option(
        '--note <text>',
        "change the proposal: `serve: CMD`, `build: CMD`, `dev`, an app's name; can be repeated",
        (note: string, earlier: string[] = []) => [...earlier, note],
      )
      .option(...CONFIG_FLAG);
  },
  async run({ options: { yes, ...options }, output, services, terminal }) {
    const { setUp } = await import('../../../operations/setup/guarded.ts');
    const { APPROVING_GATES, UNATTENDED_GATES } = await import('../../../operations/setup/gates.ts');
    const asks = terminal.interactive && !yes && !output.isJson;
    const unasked = yes ? APPROVING_GATES : UNATTENDED_GATES;
    const gates = asks ? (await import('./setup-prompts.ts')).promptingGates(services.signal) : unasked;
    const result = await setUp(gates, options, services);
    output.answer(result, (colors) => [
      ...(result.proposal ? proposalLines(result.proposal) : []),
      ...(asks ? [] : result.rounds.flatMap(roundLines)),
      `${levelMark(result.status === 'proven' ? 'ok' : 'warning', colors)} ${oneLine(result.message)}`,
    ]);
    return result.exit_code;
  },
};
