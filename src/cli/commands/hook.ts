import { z } from 'zod';
import { checkInput } from '../../config/check-input.ts';
import { DefectError, INTERRUPTED, toDefect } from '../../core/defect.ts';
import { option } from '../../core/options.ts';
import { oneLine } from '../../core/text.ts';
import { type StopAnswer, stopHook } from '../../operations/hook/stop.ts';
import type { Services } from '../../pipeline/services.ts';
import { defineCommand } from '../command.ts';
import { readHookEvent } from '../hook-event.ts';

const input = z.strictObject({
  event: z.string(),
  agent: option(z.enum(['claude', 'codex', 'copilot', 'cursor']), 'The agent to answer; only Cursor needs naming.'),
});

async function answerStop(services: Services): Promise<StopAnswer> {
  try {
    const { wasAborted, ...event } = await readHookEvent(process.stdin);
    if (wasAborted) return {};
    return await stopHook.call(event, services);
  } catch (error) {
    const { message } = services.signal.aborted ? INTERRUPTED : toDefect(error);
    return { message: `Looksee could not verify this change. ${oneLine(message)}` };
  }
}

export const hookCommand = defineCommand({
  description: "`hook stop` is a coding agent's stop hook: it blocks the agent while its change is red.",
  input,
  args: '<event>',
  // To an agent, 2 means "go on working", and a mistyped command would block it for ever.
  errorExitCode: 1,
  async run({ options, services, terminal }) {
    const { event, agent } = checkInput('hook', input, options);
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
  },
});
