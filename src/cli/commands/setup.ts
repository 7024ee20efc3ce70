import { switchOption } from '../../core/options.ts';
import { oneLine } from '../../core/text.ts';
import { APPROVING_GATES, UNATTENDED_GATES } from '../../operations/setup/gates.ts';
import { setUp } from '../../operations/setup/guarded.ts';
import { setupOptionsSchema } from '../../operations/setup.ts';
import { levelMark } from '../../report/terminal/marks.ts';
import { defineCommand } from '../command.ts';
import { proposalLines, roundLines } from './setup-lines.ts';

export const setupCommand = defineCommand({
  description: 'Propose a run-book that builds and serves the app, prove it, and commit it.',
  input: setupOptionsSchema.extend({
    yes: switchOption('Approve the proposal and the commit without asking.', { short: 'y' }),
  }),
  format: 'pretty',
  async run({ options: { yes, ...options }, output, services, terminal }) {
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
});
