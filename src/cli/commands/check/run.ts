import type { RunRequest } from '../../../core/request.ts';
import { type CliCommand, CONFIG_FLAG, numberFlag } from '../../command.ts';
import { runSummary } from './run-summary.ts';

interface RunFlags extends RunRequest {
  full?: boolean;
  quiet?: boolean;
  dashboard?: boolean;
}

export const runCommand: CliCommand<RunFlags> = {
  usage: 'run',
  description: 'play the flows against the running app, and give the verdict with its cause',
  format: 'auto',
  flags: (command) =>
    command
      .option(...CONFIG_FLAG)
      .option(
        '-f, --flow <ids>',
        'ids or names of flows to run, in order, with commas between',
        (name, earlier: string[] = []) => [...earlier, name],
      )
      .option('-u, --url <url>', "the app's address, in place of baseUrl; it needs no configuration")
      .option('--base-url <url>', 'the same as --url')
      .option('-t, --task <text>', 'a label for the run')
      .option('-m, --mode <mode>', "the mode, in place of the configuration's")
      .option('--timeout <ms>', 'the limit for each step', numberFlag)
      .option('--retries <n>', 'attempts to launch the browser', numberFlag)
      .option('--repeat <n>', 'run everything n times; a flow that both passes and fails is flaky', numberFlag)
      .option('--junit <file>', 'write a JUnit XML report')
      .option('--full', 'add the whole record as "raw", with no size limit')
      .option('--show-browser', 'show the browser window')
      .option('--source-policy <policy>', 'what a source edit between runs does: warn, block or off')
      .option('--reset-baseline', "retake the source-edit guard's baseline")
      .option('--fresh-state', 'delete the saved logins that the selected flows use')
      .option('--skip-download', 'never download a browser')
      .option('-q, --quiet', 'accepted for Verfix scripts; it does nothing')
      .option('--dashboard', 'accepted for Verfix scripts; it does nothing'),
  async run({ options: { full, quiet, dashboard, ...request }, output, services }) {
    const { runOperation } = await import('../../../operations/run.ts');
    const { runResult, wholeResult } = await import('../../../operations/run-result.ts');
    const stored = await runOperation.call(request, services);
    const result = runResult(stored, { full });
    output.answer(result, (colors) => runSummary(wholeResult(stored), colors));
    return result.exit_code;
  },
};
