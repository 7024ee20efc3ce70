import { Option } from 'commander';
import { DefectError, INTERRUPTED, toDefect } from '../../../core/defect.ts';
import { oneLine } from '../../../core/text.ts';
import type { StopAnswer } from '../../../operations/hook/stop.ts';
import type { Services } from '../../../pipeline/services.ts';
import type { CliCommand } from '../../command.ts';
import { readHookEvent } from '../../hook-event.ts';

async function answerStop(services: Services): Promise<StopAnswer> {
  try {
    const { wasAborted, ...event } = await readHookEvent(process.stdin);
    if (wasAborted) return {};
    const { stopHook } = await import('../../../operations/hook/stop.ts');
    return await stopHook.call(event, services);
  } catch (error) {
    const { message } = services.signal.aborted ? INTERRUPTED : toDefect(error);
    return { message: `Looksee could not verify this change. ${oneLine(message)}` };
  }
}

export const hookCommand: CliCommand<{ agent: string }> = {
  usage: 'hook <event>',
  description: "`hook stop` is a coding agent's stop hook: it holds the agent back while its change is red",
  // To an agent, 2 means "go on working", and a mistyped command would hold it for ever.
  errorExitCode: 1,
  flags: (command) =>
    command.addOption(
      new Option('--agent <name>', 'the agent to answer; only Cursor needs naming')
        .choices(['claude', 'codex', 'copilot', 'cursor'])
        .default('claude'),
    ),
  async run({ args: [event], options: { agent }, services, terminal }) {
    if (event !== 'stop')
      throw new DefectError('invalid_arguments', 'The only hook is `stop`.', 'Run `looksee hook stop`.');
    const { reason, message } = await answerStop(services);
    const answer =
      agent === 'cursor'
        ? { followup_message: reason }
        : { decision: reason && 'block', reason, systemMessage: message };
    terminal.stdout.write(`${JSON.stringify(answer)}\n`);
    // For the log of an agent that shows no `systemMessage`.
    if (message) terminal.stderr.write(`${message}\n`);
    return 0;
  },
};
