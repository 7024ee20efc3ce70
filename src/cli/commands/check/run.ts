import { toDefect } from '../../../core/defect.ts';
import type { RunRequest } from '../../../core/request.ts';
import { clip } from '../../../core/text.ts';
import { EXIT_CODES } from '../../../core/verdict.ts';
import { runSummary } from '../../../report/terminal/result-lines.ts';
import {
  type CliCommand,
  CONFIG_FLAG,
  CRITERIA_FLAG,
  FLOW_FLAG,
  type Invocation,
  numberFlag,
  queueFlags,
  sessionOf,
  VISUAL_FLAG,
} from '../../command.ts';

interface RunFlags extends RunRequest {
  full?: boolean;
  watch?: boolean;
  quiet?: boolean;
  dashboard?: boolean;
  server?: boolean;
  session?: string;
  deadline?: number;
}

async function runOnce({ options, output, services }: Invocation<RunFlags>): Promise<number> {
  const { full, quiet, dashboard, watch, server, session, deadline, ...request } = options;
  const { carryOut } = await import('../../../operations/wait.ts');
  const { runResult, wholeResult } = await import('../../../report/run-result.ts');
  const stored = await carryOut(
    { kind: 'run', request, session: sessionOf(session, services), deadline },
    { server },
    services,
  );
  const result = runResult(stored, { full });
  output.answer(result, (colors) => runSummary(wholeResult(stored), colors));
  return result.exit_code;
}

/** Ends on Ctrl-C, with the exit code of the last run. */
async function runOnEachChange(invocation: Invocation<RunFlags>): Promise<number> {
  const { options, output, services } = invocation;
  const { sourceChanges } = await import('../../../host/watch.ts');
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

export const runCommand: CliCommand<RunFlags> = {
  usage: 'run',
  description: 'play the flows against the running app, and give the verdict with its cause',
  format: 'auto',
  flags: (command) =>
    queueFlags(
      command
        .option(...CONFIG_FLAG)
        .option(...FLOW_FLAG)
        .option('-u, --url <url>', "the app's address, in place of baseUrl; it needs no configuration")
        .option('--base-url <url>', 'the same as --url')
        .option('-t, --task <text>', 'a label for the run; in exploratory mode, the goal')
        .option('-m, --mode <mode>', "the mode, in place of the configuration's")
        .option('--timeout <ms>', 'the limit for each step', numberFlag)
        .option('--retries <n>', 'attempts to launch the browser', numberFlag)
        .option('--repeat <n>', 'run everything n times; a flow that both passes and fails is flaky', numberFlag)
        .option('--workers <n>', 'how many flows run at once, with "parallel": true', numberFlag)
        .option('--watch', 'run again whenever a file changes; JSON comes one document a line')
        .option(...CRITERIA_FLAG)
        .option(...VISUAL_FLAG)
        .option('--write', 'in assisted mode: write healed selectors into the configuration')
        .option('--save-flow <id>', 'in exploratory mode: store the path as a strict flow')
        .option('--junit <file>', 'write a JUnit XML report')
        .option('--full', 'add the whole record as "raw", with no size limit')
        .option('--show-browser', 'show the browser window')
        .option('--source-policy <policy>', 'what a source edit between runs does: warn, block or off')
        .option('--reset-baseline', "retake the source-edit guard's baseline")
        .option('--fresh-state', 'delete the saved logins that the selected flows use')
        .option('--skip-download', 'never download a browser')
        .option('-q, --quiet', 'accepted for Verfix scripts; it does nothing')
        .option('--dashboard', 'accepted for Verfix scripts; it does nothing'),
    ),
  run: (invocation) => (invocation.options.watch ? runOnEachChange(invocation) : runOnce(invocation)),
};
