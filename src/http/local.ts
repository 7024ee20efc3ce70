import { randomBytes } from 'node:crypto';
import type { Context } from '../core/context.ts';
import { daemonQueue, proofTurn } from '../daemon/queue-client.ts';
import { daemonUniverses } from '../daemon/universe-client.ts';
import { announceDashboard } from '../store/dashboard-link.ts';
import { localProjects } from './dashboard/project.ts';
import { createDashboard } from './dashboard.ts';
import { listenHttp } from './listen.ts';

/** Serves this machine's projects on loopback, the one in `cwd` first, until the signal ends it. */
export async function serveLocally(
  port: number,
  { cwd, env, signal }: Context,
): Promise<{ url: string } & AsyncDisposable> {
  const token = randomBytes(24).toString('hex');
  const projects = () => localProjects(cwd, env);
  const app = createDashboard({
    token,
    projects,
    queue: daemonQueue,
    universes: daemonUniverses,
    proofTurn,
    local: true,
    env,
    signal,
  });
  // This comes first because it can fail, and an open port would then keep the process alive.
  await projects();
  const origin = `http://127.0.0.1:${await listenHttp(app, { port, signal })}`;
  return { url: `${origin}/?token=${token}`, ...(await announceDashboard(origin, token, env)) };
}
