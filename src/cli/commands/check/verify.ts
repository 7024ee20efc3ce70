import { DefectError, INTERRUPTED, toDefect } from '../../../core/defect.ts';
import type { QueuedRequest } from '../../../core/order.ts';
import { EXIT_CODES } from '../../../core/verdict.ts';
import { nextLine } from '../../../report/terminal/result-lines.ts';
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
import { answerVerification, reporterFor, reportFlags } from './verify-answer.ts';

async function runDetached(
  order: QueuedRequest,
  { options, output, services }: Invocation<{ server?: boolean; markdown?: string; comment?: boolean }>,
) {
  const { server, markdown, comment } = options;
  if (markdown !== undefined || comment || (server && order.request.junit)) {
    const hint = 'Give --markdown and --comment to `looksee wait`. For --junit on a server, leave --detach out.';
    throw new DefectError('invalid_arguments', 'A detached request has no result yet to report.', hint);
  }
  const [{ detach }, { daemonQueue }] = await Promise.all([
    import('../../../operations/wait.ts'),
    import('../../../daemon/queue-client.ts'),
  ]);
  const detached = await detach(order, { server, queue: daemonQueue }, services);
  output.answer(detached, ({ dim }) => [
    `${detached.joined ? 'Joined the identical request' : 'Queued'} ${detached.run_id}`,
    dim(`For its verdict: ${detached.wait_command}`),
  ]);
  return 0;
}

const loadLanes = () => import('../../../repair/lanes/verify-lane.ts');

const verify: CliCommand['run'] = async (invocation) => {
  const { output, services, queue } = invocation;
  const { accept, markdown, comment, detach, server, session, deadline, lane, ...request } = invocation.options;
  const attempt = lane ? await (await loadLanes()).nextLaneAttempt(services, lane) : undefined;
  const order: QueuedRequest = {
    kind: 'verify',
    request,
    accept,
    session: sessionOf(session, services),
    deadline,
    lane,
    attempt,
  };
  if (detach) return runDetached(order, invocation);
  const { carryOut } = await import('../../../operations/wait.ts');
  const report = reporterFor({ markdown, comment }, services);
  const stored = await carryOut(order, { server, queue }, services).catch(async (error) => {
    await report({ refusal: services.signal.aborted ? INTERRUPTED : toDefect(error) });
    throw error;
  });
  return answerVerification(stored, { output, services, report });
};

export const verifyCommand: CliCommand = {
  usage: 'verify',
  description: 'start the app, compare the change with its base, and say what broke and what moved',
  format: 'auto',
  flags(command) {
    command
      .option(...CONFIG_FLAG)
      .option('--base <ref>', 'the commit to compare with; the merge-base with the default branch by default')
      .option('--commit <ref>', 'the commit to check; the working tree by default')
      .option('--base-url <url>', 'with --head-url: a running app to compare with')
      .option('--head-url <url>', 'with --base-url: a running app to check')
      .option(...FLOW_FLAG)
      .option('--fail-on-change', 'fail when text or pixels moved')
      .option('--accept', 'record the present changes as intended, in a file to commit')
      .option(...CRITERIA_FLAG)
      .option(...VISUAL_FLAG)
      .option(
        '--intent-transcript <file>',
        'a Claude Code or Codex transcript, or plain text, with what the user asked for',
      )
      .option('--require-coverage', 'exit 2 if changed code never ran')
      .option('--reach', 'try controls that lead to changed code, on given addresses too')
      .option('--no-reach', 'try no control that no flow asks for')
      .option('--save-flow [id]', 'store a path that found something as a flow')
      .option('--video', 'record each flow as WebM; it needs ffmpeg')
      .option('--timeout <ms>', 'the limit for each step', numberFlag)
      .option('--workers <n>', 'how many parallel flows or routes run at once', numberFlag)
      .option('--junit <file>', 'write a JUnit XML report')
      .option('--show-browser', 'show the browser window')
      .option('--skip-download', 'never download a browser')
      .option('--lane <name>', 'count this as an attempt of that lane, and say what to do next')
      .option('--detach', 'queue the request, and print its run_id at once');
    reportFlags(queueFlags(command));
  },
  async run(invocation) {
    const { options, output, services } = invocation;
    try {
      return await verify(invocation);
    } catch (error) {
      if (options.lane === undefined) throw error;
      const defect = services.signal.aborted ? INTERRUPTED : toDefect(error);
      const ruling = await (await loadLanes()).ruleOnLaneRefusal(services, options.lane, options, defect);
      output.refuse(defect, EXIT_CODES.unverified, ruling);
      if (!output.isJson) output.lines([nextLine(ruling)]);
      return EXIT_CODES.unverified;
    }
  },
};
