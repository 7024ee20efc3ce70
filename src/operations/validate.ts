import { z } from 'zod';
import { chooseBrowser } from '../config/make-plan.ts';
import { locateProject } from '../config/project.ts';
import { configNotFound } from '../config/read-config.ts';
import { validateProject } from '../config/validate-project.ts';
import { writtenSelectors } from '../config/written-selectors.ts';
import type { Config } from '../core/config.ts';
import { DefectError } from '../core/defect.ts';
import { DEFAULTS } from '../core/limits.ts';
import { configOption } from '../core/options.ts';
import { oneLine, plural } from '../core/text.ts';
import { EXIT_CODES } from '../core/verdict.ts';
import type { Services } from '../pipeline/services.ts';
import { levelMark } from '../report/terminal/marks.ts';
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

export const validateOperation = defineOperation({
  name: 'validate',
  description: 'Check the configuration without the app; exits 2 if it is wrong.',
  input: z.strictObject({ config: configOption }),
  async handler(input, services) {
    const project = await locateProject(services.cwd, input.config);
    const report = await validateProject(project, services.env);
    if (!report) throw configNotFound(project);
    const selectors = await checkSelectors(report.config ?? {}, services);
    const errors = [...report.errors, ...selectors.errors];
    return { valid: errors.length === 0, errors, warnings: [...report.warnings, ...selectors.warnings] };
  },
  command: {
    exitCode: ({ valid }) => (valid ? 0 : EXIT_CODES.unverified),
    lines: ({ valid, errors, warnings }, colors) => [
      ...errors.map((text) => `${levelMark('failure', colors)} ${oneLine(text)}`),
      ...warnings.map((text) => `${levelMark('warning', colors)} ${oneLine(text)}`),
      valid
        ? `${levelMark('ok', colors)} The configuration is valid.`
        : colors.red(`The configuration has ${plural(errors.length, 'error')}.`),
    ],
  },
});
