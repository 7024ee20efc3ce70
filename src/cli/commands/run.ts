import { switchOption, verfixOption } from '../../core/options.ts';
import { runOperation } from '../../operations/run.ts';
import { carryOut, QUEUE_OPTIONS, sessionName } from '../../operations/wait.ts';
import { runResult, wholeResult } from '../../report/run-result.ts';
import { runSummary } from '../../report/terminal/result-lines.ts';
import { defineCommand, type Invocation } from '../command.ts';
import { runOnEachChange, watchOption } from '../watch.ts';

const input = runOperation.input.extend({
  ...QUEUE_OPTIONS,
  watch: watchOption,
  full: switchOption('Add the whole record as "raw", with no size limit.'),
  quiet: switchOption(`${verfixOption.description}`, { short: 'q' }),
  dashboard: verfixOption,
});

async function runOnce({ options, output, services }: Invocation<typeof input>): Promise<number> {
  const { full, quiet, dashboard, watch, server, session, deadline, ...request } = options;
  const order = { kind: 'run', request, session: sessionName(services, session), deadline } as const;
  const stored = await carryOut(order, { server }, services);
  const result = runResult(stored, { full });
  output.answer(result, (colors) => runSummary(wholeResult(stored), colors));
  return result.exit_code;
}

export const runCommand = defineCommand({
  description: runOperation.description,
  input,
  format: 'auto',
  run(invocation) {
    const { options, services } = invocation;
    const once = () => runOnce(invocation);
    return options.watch
      ? runOnEachChange({ ...invocation, folder: services.cwd, reports: [options.junit] }, once)
      : once();
  },
});
