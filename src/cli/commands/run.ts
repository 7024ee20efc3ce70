import { toDefect } from '../../core/defect.ts';
import { switchOption, verfixOption } from '../../core/options.ts';
import { clip } from '../../core/text.ts';
import { EXIT_CODES } from '../../core/verdict.ts';
import { runOperation } from '../../operations/run.ts';
import { carryOut, QUEUE_OPTIONS, sessionName } from '../../operations/wait.ts';
import { runResult, wholeResult } from '../../report/run-result.ts';
import { runSummary } from '../../report/terminal/result-lines.ts';
import { defineCommand, type Invocation } from '../command.ts';

const input = runOperation.input.extend({
  ...QUEUE_OPTIONS,
  watch: switchOption('Run again whenever a file changes; JSON comes one document a line.'),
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

/** Ends on Ctrl-C, with the exit code of the last run. */
async function runOnEachChange(invocation: Invocation<typeof input>): Promise<number> {
  const { options, output, services } = invocation;
  const { sourceChanges } = await import('../../host/watch.ts');
  let exitCode: number = EXIT_CODES.unverified;
  services.browsers.keepWarm = true;
  for await (const files of sourceChanges(services, options.junit ? [options.junit] : [])) {
    if (files.length) services.emit({ type: 'notice', text: `Changed: ${clip(files.join(', '), 200)}` });
    exitCode = await runOnce(invocation).catch((error) => {
      // The next edit may well mend the configuration.
      output.refuse(toDefect(error));
      return EXIT_CODES.unverified;
    });
    services.emit({ type: 'notice', text: 'Watching for changes. Ctrl-C ends it.' });
  }
  return exitCode;
}

export const runCommand = defineCommand({
  description: runOperation.description,
  input,
  format: 'auto',
  run: (invocation) => (invocation.options.watch ? runOnEachChange(invocation) : runOnce(invocation)),
});
