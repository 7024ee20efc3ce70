import { repositoryAt } from '../../app/repository.ts';
import { DefectError, INTERRUPTED, toDefect } from '../../core/defect.ts';
import { switchOption } from '../../core/options.ts';
import { labelsSchema, type QueuedRequest } from '../../core/order.ts';
import { EXIT_CODES } from '../../core/verdict.ts';
import { daemonQueue } from '../../daemon/queue-client.ts';
import { verifyOperation } from '../../operations/verify.ts';
import { carryOut, detach, QUEUE_OPTIONS, sessionName } from '../../operations/wait.ts';
import { nextLine } from '../../report/terminal/result-lines.ts';
import { defineCommand, type Invocation } from '../command.ts';
import { runOnEachChange, watchOption } from '../watch.ts';
import { answerVerification, publishIfAsked, REPORT_OPTIONS } from './verify-answer.ts';

const input = verifyOperation.input.extend({
  accept: switchOption('Record the present changes as intended, in a file to commit.'),
  lane: labelsSchema.shape.lane,
  detach: switchOption('Queue the request, and print its run_id at once.'),
  watch: watchOption,
  ...QUEUE_OPTIONS,
  ...REPORT_OPTIONS,
});

async function runDetached(order: QueuedRequest, { options, output, services }: Invocation<typeof input>) {
  const { server, markdown, comment } = options;
  if (markdown !== undefined || comment || (server && order.request.junit)) {
    const hint = 'Give --markdown and --comment to `looksee wait`. For --junit on a server, leave --detach out.';
    throw new DefectError('invalid_arguments', 'A detached request has no result yet to report.', hint);
  }
  const detached = await detach(order, { server, queue: daemonQueue }, services);
  output.answer(detached, ({ dim }) => [
    `${detached.joined ? 'Joined the identical request' : 'Queued'} ${detached.run_id}`,
    dim(`For its verdict: ${detached.wait_command}`),
  ]);
  return 0;
}

const loadLanes = () => import('../../repair/lanes/verify-lane.ts');

async function verify(invocation: Invocation<typeof input>): Promise<number> {
  const { options, services, queue } = invocation;
  const { accept, markdown, comment, detach, watch, server, session: given, deadline, lane, ...request } = options;
  const attempt = lane ? await (await loadLanes()).nextLaneAttempt(services, lane) : undefined;
  const session = sessionName(services, given);
  const order: QueuedRequest = { kind: 'verify', request, accept, session, deadline, lane, attempt };
  if (detach) return runDetached(order, invocation);
  const stored = await carryOut(order, { server, queue }, services).catch(async (error) => {
    await publishIfAsked({ refusal: services.signal.aborted ? INTERRUPTED : toDefect(error) }, options, services);
    throw error;
  });
  return answerVerification(stored, invocation);
}

/** What would be done again at each save with nobody deciding it, or has no saves to follow. */
const NOT_WHILE_WATCHING = {
  accept: '--accept',
  saveFlow: '--save-flow',
  detach: '--detach',
  lane: '--lane',
  comment: '--comment',
  head: '--head',
};

async function verifyAtEachSave(invocation: Invocation<typeof input>): Promise<number> {
  const { options, services } = invocation;
  const [, flag] = Object.entries(NOT_WHILE_WATCHING).find(([name]) => options[name as keyof typeof options]) ?? [];
  if (flag)
    throw new DefectError('invalid_arguments', `--watch cannot be used with ${flag}.`, 'Leave one of them out.');
  // The change is that of the whole repository, also for an app in one of its folders.
  const folder = (await repositoryAt(services, services.cwd))?.root ?? services.cwd;
  return runOnEachChange({ ...invocation, folder, reports: [options.junit, options.markdown] }, () =>
    verify(invocation),
  );
}

export const verifyCommand = defineCommand({
  description: verifyOperation.description,
  input,
  format: 'auto',
  async run(invocation) {
    const { options, output, services } = invocation;
    if (options.watch) return verifyAtEachSave(invocation);
    try {
      return await verify(invocation);
    } catch (error) {
      if (options.lane === undefined) throw error;
      const defect = services.signal.aborted ? INTERRUPTED : toDefect(error);
      const decision = await (await loadLanes()).decideAfterRefusal(services, options.lane, options, defect);
      output.refuse(defect, EXIT_CODES.unverified, decision);
      if (!output.isJson) output.lines([nextLine(decision)]);
      return EXIT_CODES.unverified;
    }
  },
});
