import { Hono } from 'hono';
import PQueue from 'p-queue';
import { z } from 'zod';
import { changeUserSettings, userSettingsSchema } from '../config/user-settings.ts';
import { DefectError } from '../core/defect.ts';
import { openAddress } from '../host/open-address.ts';
import { installOperation } from '../operations/install.ts';
import { SCREEN_RECORDING_PANE } from '../pipeline/health/screen.ts';
import { probeFor, projectsHealth } from './dashboard/health.ts';
import { readSettings } from './dashboard/settings.ts';
import { gateAnswerSchema, SetupSession } from './dashboard/setup-session.ts';
import { bodyOf, type DashboardSite } from './site.ts';

/** Health, Set up and Settings, which are about this machine and its checkouts. */
export function machineRoutes(site: DashboardSite): Hono {
  const { projects, env } = site.options;
  const app = new Hono();
  let installing: Promise<unknown> | undefined;
  const saving = new PQueue({ concurrency: 1 });

  for (const part of ['health', 'probes', 'setup', 'settings']) {
    app.use(`/${part}/*`, (_, next) => {
      site.requireCheckout();
      return next();
    });
  }

  return app
    .get('/health', async (context) => {
      const { services } = await site.scopeOf(context);
      return context.json({ projects: await projectsHealth(await projects(), services) });
    })
    .get('/probes', async (context) => {
      const { services } = await site.scopeOf(context);
      return context.json({ probes: await probeFor(await projects(), services) });
    })
    .post('/probes/fix', async (context) => {
      const { services } = await site.scopeOf(context);
      const { fix } = await bodyOf(context, z.strictObject({ fix: z.enum(['install', 'open_settings']) }));
      if (fix === 'open_settings') return context.json({ opened: await openAddress(SCREEN_RECORDING_PANE, env) });
      installing ??= installOperation.call({}, services).finally(() => {
        installing = undefined;
      });
      await installing;
      return context.json({ installed: true });
    })
    .get('/setup', async (context) => context.json({ state: (await site.scopeOf(context)).setup?.state }))
    .post('/setup', async (context) => {
      const scope = await site.scopeOf(context);
      if (!scope.setup || scope.setup.hasEnded) scope.setup = new SetupSession(scope.services);
      return context.json({ state: scope.setup.state });
    })
    .post('/setup/answer', async (context) => {
      const { setup } = await site.scopeOf(context);
      if (!setup) throw new DefectError('setup_failed', 'No set-up is waiting for an answer.', 'Start it again.');
      setup.answer(await bodyOf(context, gateAnswerSchema));
      return context.json({ state: setup.state });
    })
    .post('/setup/stop', async (context) => {
      await (await site.scopeOf(context)).setup?.stop();
      return context.json({ stopped: true });
    })
    .get('/settings', async (context) => context.json(await readSettings((await site.scopeOf(context)).services)))
    .post('/settings', async (context) => {
      const { services } = await site.scopeOf(context);
      const changes = await bodyOf(context, z.strictObject(userSettingsSchema.shape));
      // One at a time, or two quick changes would each start from the same text.
      await saving.add(() => changeUserSettings(changes, env));
      return context.json(await readSettings(services));
    });
}
