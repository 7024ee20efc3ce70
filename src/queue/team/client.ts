import { setTimeout as sleep } from 'node:timers/promises';
import { ensureWorkDir, locateProject } from '../../config/project.ts';
import { projectEnvironment } from '../../config/variables.ts';
import type { Context } from '../../core/context.ts';
import { DefectError, fromDefect } from '../../core/defect.ts';
import type { QueuedRequest } from '../../core/order.ts';
import { isInFlight } from '../../core/run.ts';
import { swallow } from '../../host/debug-log.ts';
import { pinRequest } from '../../pipeline/jobs/requests.ts';
import { storeEnded } from '../../report/store-run.ts';
import { unpackRun } from '../../store/run-archive.ts';
import { isRunId } from '../../store/runs.ts';
import { storeOf, unknownRun } from '../ending.ts';
import type { FollowedRun } from '../follow.ts';
import type { Queue, Receipt } from '../queue.ts';
import { ServerConnection } from './connection.ts';
import { checkToken, NO_WORKER, type RequestStatus } from './protocol.ts';
import { makeSubmission, refuseLocalOptions } from './submission.ts';

const POLL_MS = 250;
const ROUTE = '/api/team/requests';

function routeOf(id: string): string {
  if (!isRunId(id)) throw unknownRun(id);
  return `${ROUTE}/${id}`;
}

/** The queue of a server, as a client sees it. */
export class ServerQueue implements Pick<Queue, 'submit' | 'cancel'> {
  private constructor(private readonly server: ServerConnection) {}

  static async of(context: Context): Promise<ServerQueue> {
    const env = await projectEnvironment(await locateProject(context.cwd), context.env);
    const url = env.LOOKSEE_SERVER_URL?.trim();
    // The printed address has the token in it.
    const token = env.LOOKSEE_TOKEN?.trim() || (url && URL.canParse(url) && new URL(url).searchParams.get('token'));
    if (url && token) return new ServerQueue(new ServerConnection(url, checkToken(token)));
    throw new DefectError(
      'env_var_missing',
      `--server needs ${url ? 'LOOKSEE_TOKEN' : 'LOOKSEE_SERVER_URL'}, which is not set.`,
      'Set LOOKSEE_SERVER_URL and LOOKSEE_TOKEN to what `looksee server` printed, or leave --server out.',
    );
  }

  async submit(order: QueuedRequest, context: Context): Promise<Receipt> {
    refuseLocalOptions(order);
    const [submission, bundle] = await makeSubmission(order, await pinRequest(order, context), context);
    const body = new FormData();
    body.set('submission', new Blob([JSON.stringify(submission)]));
    if (bundle) body.set('bundle', new Blob([bundle.bytes]));
    return this.server.json(ROUTE, context.signal, { method: 'POST', body, isTransfer: true, patienceMs: 2000 });
  }

  async cancel(id: string, { signal }: Context): Promise<boolean> {
    return this.server.json(`${routeOf(id)}/cancel`, signal, { method: 'POST', patienceMs: 0 });
  }

  /** Ends a request that was submitted here, unless someone has joined it since. */
  async leave(id: string): Promise<void> {
    const call = { method: 'POST', patienceMs: 0 } as const;
    await this.server.json(`${routeOf(id)}/leave`, AbortSignal.timeout(3000), call).catch(swallow);
  }

  /** As `followRun`. The ended run is copied into the project's own store, where every command finds it. */
  async follow(id: string, context: Context, withinMs = Number.POSITIVE_INFINITY): Promise<FollowedRun> {
    const { signal, emit } = context;
    const until = Date.now() + withinMs;
    let told: string | undefined;
    let link: string | undefined;
    for (let patienceMs: number | undefined = 2000; ; await sleep(POLL_MS, undefined, { signal })) {
      const {
        status,
        stage = status,
        obstacle,
        page,
      } = await this.server.json<RequestStatus>(routeOf(id), signal, { patienceMs });
      patienceMs = undefined;
      link = page && this.server.url + page;
      if (!isInFlight({ status })) break;
      if (obstacle) throw fromDefect(obstacle);
      if (Date.now() >= until) return { status, stage };
      if (stage !== told) emit({ type: stage === NO_WORKER ? 'notice' : 'progress', text: stage });
      told = stage;
    }
    await ensureWorkDir(await locateProject(context.cwd));
    const store = await storeOf(context);
    const known = await store.read(id);
    if (known) return { run: known, link };
    const archive = await this.server.bytes(`${routeOf(id)}/run`, signal, { isTransfer: true });
    const run = await unpackRun(id, archive, store);
    await storeEnded(run, store);
    return { run, link };
  }
}
