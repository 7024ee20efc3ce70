import { Hono } from 'hono';
import { z } from 'zod';
import { decisionSchema, insightKeySchema } from '../store/triage.ts';
import { bodyOf, type DashboardSite } from './site.ts';

const triageSchema = z.strictObject({ key: insightKeySchema, decision: decisionSchema.optional() });

export function insightRoutes(site: DashboardSite): Hono {
  return new Hono()
    .get('/', async (context) => context.json(await (await site.scopeOf(context)).insights.list()))
    .post('/', async (context) => {
      const { insights } = await site.scopeOf(context);
      const { key, decision } = await bodyOf(context, triageSchema);
      await insights.triage.decide(key, decision);
      return context.json({ key, status: decision ?? 'open' });
    });
}
