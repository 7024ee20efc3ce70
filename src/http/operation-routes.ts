import { Hono } from 'hono';
import { z } from 'zod';
import { loadOperation } from '../operations/table.ts';
import { bodyOf, type DashboardSite } from './site.ts';

/** A route for each operation that asks for one. No request chooses the configuration file. */
export function operationRoutes(site: DashboardSite): Hono {
  return new Hono().on(['GET', 'POST'], '/:name', async (context) => {
    const operation = await loadOperation(context.req.param('name'));
    if (operation?.route !== context.req.method) return context.notFound();
    site.requireCheckout();
    const input = operation.route === 'GET' ? context.req.query() : await bodyOf(context, z.looseObject({}));
    const { project, config, ...options } = input;
    return context.json(await operation.call(options, (await site.scopeOf(context)).services));
  });
}
