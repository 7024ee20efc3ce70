import { z } from 'zod';
import { chooseBrowser } from '../config/make-plan.ts';
import { locateProject } from '../config/project.ts';
import { configNotFound } from '../config/read-config.ts';
import { validateProject } from '../config/validate-project.ts';
import { writtenSelectors } from '../config/written-selectors.ts';
import type { Config } from '../core/config.ts';
import { DefectError } from '../core/defect.ts';
import { DEFAULTS } from '../core/limits.ts';
import { runRequestSchema } from '../core/request.ts';
import type { Services } from '../pipeline/services.ts';
import { defineOperation } from './operation.ts';

/** Only a browser knows which selectors are valid. */
async function checkSelectors(config: Config, services: Services): Promise<{ errors: string[]; warnings: string[] }> {
  const selectors = writtenSelectors(config);
  const errors: string[] = [];
  if (selectors.size === 0) return { errors, warnings: [] };
  try {
    const { SavedPage } = await import('../browser/inspect/saved-page.ts');
    const choice = { ...chooseBrowser(config), headless: true, download: false, attempts: 1 };
    await using lease = await services.browsers.lease(choice, services);
    await using page = await SavedPage.open(lease, '', DEFAULTS.viewport);
    for (const [selector, place] of selectors) {
      const fault = await page.faultOf(selector);
      if (fault) errors.push(`${place} is not a valid selector, ${selector}: ${fault}`);
    }
    return { errors, warnings: [] };
  } catch (error) {
    if (!(error instanceof DefectError)) throw error;
    return { errors, warnings: [`The selectors were not checked. ${error.message}`] };
  }
}

export const validate = defineOperation({
  name: 'validate',
  description: 'Checks the configuration without the app.',
  input: z.strictObject({ config: runRequestSchema.shape.config }),
  async handler(input, services) {
    const project = await locateProject(services.cwd, input.config);
    const report = await validateProject(project, services.env);
    if (!report) throw configNotFound(project);
    const selectors = await checkSelectors(report.config ?? {}, services);
    const errors = [...report.errors, ...selectors.errors];
    return { valid: errors.length === 0, errors, warnings: [...report.warnings, ...selectors.warnings] };
  },
});
