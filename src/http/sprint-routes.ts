import { type Context, Hono } from 'hono';
import { SprintStore } from '../store/sprints.ts';
import { findRunFile } from './dashboard/run-files.ts';
import { listSprints, sprintDetail } from './dashboard/sprints.ts';
import { sendFile } from './send-file.ts';
import type { DashboardSite } from './site.ts';

export function sprintRoutes(site: DashboardSite): Hono {
  const storeOf = async (context: Context) => new SprintStore((await site.scopeOf(context)).project.workDir);
  return new Hono()
    .get('/', async (context) => context.json({ sprints: await listSprints(await storeOf(context)) }))
    .get('/:id', async (context) => context.json(await sprintDetail(await storeOf(context), context.req.param('id'))))
    .get('/:id/file', async (context) => {
      const { req } = context;
      return sendFile(context, await findRunFile(await storeOf(context), req.param('id'), req.query('name') ?? ''));
    });
}
