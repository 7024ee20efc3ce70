import { oneLine } from '../../core/text.ts';
import { EXIT_CODES } from '../../core/verdict.ts';
import { daemonQueue } from '../../daemon/queue-client.ts';
import { cancelOperation, waitOperation } from '../../operations/wait.ts';
import { runResult, wholeResult } from '../../report/run-result.ts';
import { runSummary } from '../../report/terminal/result-lines.ts';
import { commandOf, defineCommand } from '../command.ts';
import { answerVerification, REPORT_OPTIONS } from './verify-answer.ts';

const wait = waitOperation(daemonQueue);

export const waitCommand = defineCommand({
  description: wait.description,
  input: wait.input.extend(REPORT_OPTIONS),
  args: '<id>',
  format: 'auto',
  async run({ options, output, services }) {
    const { id, server, timeout } = options;
    const outcome = await wait.call({ id, server, timeout }, services);
    if (!('run' in outcome)) {
      const answer = { run_id: id, ...outcome, verdict: 'unverified', exit_code: EXIT_CODES.unverified };
      output.answer(answer, () => [`No verdict yet: ${oneLine(outcome.stage)}.`]);
      return EXIT_CODES.unverified;
    }
    const { status, kind } = outcome.run;
    if (kind === 'verify') return answerVerification(outcome, { options, output, services }, { status });
    const result = runResult(outcome);
    output.answer({ run_id: id, status, ...result }, (colors) => runSummary(wholeResult(outcome), colors));
    return result.exit_code;
  },
});

export const cancelCommand = commandOf(cancelOperation(daemonQueue));
