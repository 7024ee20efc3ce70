import { oneLine } from '../../../core/text.ts';
import { EXIT_CODES } from '../../../core/verdict.ts';
import { runSummary } from '../../../report/terminal/result-lines.ts';
import { type CliCommand, numberFlag } from '../../command.ts';
import { answerVerification, reporterFor, reportFlags } from '../check/verify-answer.ts';

const ON_SERVER = ['--server', 'the request went to the server at LOOKSEE_SERVER_URL'] as const;

async function load() {
  const [operations, { daemonQueue }] = await Promise.all([
    import('../../../operations/wait.ts'),
    import('../../../daemon/queue-client.ts'),
  ]);
  return { wait: operations.waitOperation(daemonQueue), cancel: operations.cancelOperation(daemonQueue) };
}

export const waitCommand: CliCommand = {
  usage: 'wait <id>',
  description: 'wait for a detached request, and give its verdict',
  format: 'auto',
  flags: (command) =>
    reportFlags(
      command
        .option(...ON_SERVER)
        .option('--timeout <ms>', 'give up after this long, with exit 2; the request goes on', numberFlag),
    ),
  async run({ options: { markdown, comment, ...options }, args: [id], output, services }) {
    const outcome = await (await load()).wait.call({ ...options, id }, services);
    if (!('run' in outcome)) {
      const answer = { run_id: id, ...outcome, verdict: 'unverified', exit_code: EXIT_CODES.unverified };
      output.answer(answer, () => [`No verdict yet: ${oneLine(outcome.stage)}.`]);
      return EXIT_CODES.unverified;
    }
    const { status, kind } = outcome.run;
    const report = reporterFor({ markdown, comment }, services);
    if (kind === 'verify') return answerVerification(outcome, { output, services, report, more: { status } });
    const { runResult, wholeResult } = await import('../../../report/run-result.ts');
    const result = runResult(outcome);
    output.answer({ run_id: id, status, ...result }, (colors) => runSummary(wholeResult(outcome), colors));
    return result.exit_code;
  },
};

export const cancelCommand: CliCommand = {
  usage: 'cancel <id>',
  description: 'end a request that is queued or running',
  format: 'auto',
  flags: (command) => command.option(...ON_SERVER),
  async run({ options, args: [id], output, services }) {
    const result = await (await load()).cancel.call({ ...options, id }, services);
    output.answer(result, () => [
      result.cancelled ? `Cancelled ${id}.` : `${id} had ended already: it is ${result.status}.`,
    ]);
    return 0;
  },
};
