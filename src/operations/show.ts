import { z } from 'zod';
import { locateProject } from '../config/project.ts';
import { nonEmpty } from '../core/target.ts';
import { findRun, storedLogs } from '../report/find-run.ts';
import { isFailedRequest, narrowLogs, type ShownLogs, type TimelineEntry, timelineOf } from '../report/run-logs.ts';
import { type RunSummary, summarizeRun } from '../report/run-summary.ts';
import { defineOperation } from './operation.ts';

export type ShownRun =
  | { view: 'summary'; document: RunSummary }
  | { view: 'logs'; document: ShownLogs }
  | { view: 'timeline'; document: TimelineEntry[] };

export const show = defineOperation({
  name: 'show',
  description: 'Gives the details of a stored run.',
  input: z.strictObject({
    id: nonEmpty.optional().describe('The id of the run; the newest by default.'),
    console: z.boolean().optional().describe('The console messages.'),
    network: z.boolean().optional().describe('The requests.'),
    timeline: z.boolean().optional().describe('Steps, messages and requests, in order.'),
    last: z.number().positive().optional().describe("Only the run's last seconds."),
    filter: z.string().optional().describe('Only entries that hold this text, in any case.'),
  }),
  async handler(
    { id, console: wantsConsole, network: wantsNetwork, timeline, last, filter },
    { cwd },
  ): Promise<ShownRun> {
    const found = await findRun(await locateProject(cwd), id);
    const namesKind = wantsConsole || wantsNetwork;
    if (!namesKind && !timeline && last === undefined && filter === undefined) {
      return { view: 'summary', document: await summarizeRun(found) };
    }

    const logs = narrowLogs(storedLogs(found), { last, filter });
    if (timeline || !namesKind) {
      const wanted = { step: true, console: wantsConsole || !namesKind, network: wantsNetwork || !namesKind };
      return { view: 'timeline', document: timelineOf(logs).filter(({ kind }) => wanted[kind]) };
    }
    const document = {
      execution_id: found.run.id,
      ...(wantsConsole && { console_logs: logs.messages }),
      ...(wantsNetwork && { network_requests: logs.requests, failed_requests: logs.requests.filter(isFailedRequest) }),
    };
    return { view: 'logs', document };
  },
});
