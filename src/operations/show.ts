import { z } from 'zod';
import { locateProject } from '../config/project.ts';
import { option, switchOption } from '../core/options.ts';
import { nonEmpty } from '../core/target.ts';
import { findRun, storedLogs } from '../report/find-run.ts';
import { isFailedRequest, narrowLogs, type ShownLogs, type TimelineEntry, timelineOf } from '../report/run-logs.ts';
import { type RunSummary, summarizeRun } from '../report/run-summary.ts';
import { defineOperation } from './operation.ts';

export type ShownRun =
  | { view: 'summary'; document: RunSummary }
  | { view: 'logs'; document: ShownLogs }
  | { view: 'timeline'; document: TimelineEntry[] };

export const showOperation = defineOperation({
  name: 'show',
  description: 'Print a run in full, the newest by default; at a terminal, open its trace too.',
  input: z.strictObject({
    id: nonEmpty.optional().describe('The id of the run; the newest by default.'),
    console: switchOption('Print the console messages.'),
    network: switchOption('Print the requests.'),
    timeline: switchOption('Print steps, messages and requests, in order.'),
    last: option(z.number().positive(), "Only entries from the run's last seconds.", { value: '<seconds>' }),
    filter: option(z.string(), 'Only entries that have this text, in any case.'),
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
