import { z } from 'zod';
import { locateProject } from '../config/project.ts';
import { configNotFound } from '../config/read-config.ts';
import { validateProject } from '../config/validate-project.ts';
import { runRequestSchema } from '../core/request.ts';
import { defineOperation } from './operation.ts';

export const validate = defineOperation({
  name: 'validate',
  description: 'Checks the configuration without opening a browser.',
  input: z.strictObject({ config: runRequestSchema.shape.config }),
  async handler(input, { cwd, env }) {
    const project = await locateProject(cwd, input.config);
    const report = await validateProject(project, env);
    if (!report) throw configNotFound(project);
    return { valid: report.errors.length === 0, errors: report.errors, warnings: report.warnings };
  },
});
