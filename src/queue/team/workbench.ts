import fs from 'node:fs/promises';
import path from 'node:path';
import type { Revision } from '../../core/change.ts';
import type { PinnedInputs, QueuedRequest } from '../../core/order.ts';
import { swallow } from '../../host/debug-log.ts';
import { unlessMissing } from '../../host/files.ts';
import { removeFolder } from '../../host/scratch.ts';
import { makeJob } from '../../pipeline/jobs/requests.ts';
import { runPipeline } from '../../pipeline/pipeline.ts';
import type { Services } from '../../pipeline/services.ts';
import { packRun } from '../../store/run-archive.ts';
import { RunStore } from '../../store/runs.ts';
import { openBundle } from './bundle.ts';
import type { TeamTicket } from './protocol.ts';

/** The bundle has the trees, and not the commits that they came from. */
function withoutCommits(pin: PinnedInputs): PinnedInputs {
  const bare = ({ tree, label }: Revision): Revision => ({ tree, label });
  const { change } = pin;
  return { ...pin, change: change && { ...change, head: bare(change.head), base: change.base && bare(change.base) } };
}

/** The source-edit guard compares one folder's runs, and a worker's folder is new each time. */
const unguarded = (order: QueuedRequest): QueuedRequest =>
  order.kind === 'run' ? { ...order, request: { ...order.request, sourcePolicy: 'off' } } : order;

/**
 * Runs one request in `services.cwd`, the worker's own folder, and resolves to the packed run. Of a project's earlier
 * requests only the caches of `verify` are kept: a login that one client's flow saved must not reach another's.
 */
export async function runOnWorkbench(
  ticket: TeamTicket,
  bytes: Uint8Array<ArrayBuffer> | undefined,
  services: Services,
): Promise<Uint8Array<ArrayBuffer>> {
  const { id, origin, project, trees, pin, variables } = ticket;
  const root = path.join(services.cwd, 'repo');
  const cwd = path.join(root, bytes ? project.path : '');
  const [workDir, caches] = [path.join(cwd, '.looksee'), path.join(services.cwd, project.key)];
  const keepsCaches = pin.change !== undefined;
  await removeFolder(root);
  await fs.mkdir(root);
  try {
    if (bytes) await openBundle({ ...services, cwd: root }, { trees, bytes });
    await fs.mkdir(cwd, { recursive: true });
    await removeFolder(workDir);
    if (keepsCaches) await unlessMissing(fs.rename(caches, workDir));
    const own = { ...services, cwd, env: { ...services.env, ...variables } };
    const job = await makeJob(unguarded(ticket.order), withoutCommits(pin), own);
    const run = await runPipeline({ ...job, request: ticket.order.request }, own, { id, origin });
    for (const target of run.targets ?? []) target.revision &&= pin.change?.[target.side];
    return await packRun({ ...run, sourceChanges: undefined }, new RunStore(job.project.workDir));
  } finally {
    await Promise.all(['runs', 'state'].map((name) => removeFolder(path.join(workDir, name))));
    if (keepsCaches) await fs.rename(workDir, caches).catch(swallow);
    await removeFolder(root);
  }
}
