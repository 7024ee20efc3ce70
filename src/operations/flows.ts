import { z } from 'zod';
import { locateProject } from '../config/project.ts';
import { readConfig } from '../config/read-config.ts';
import { flowLabel } from '../core/config.ts';
import { runRequestSchema } from '../core/request.ts';
import { defineOperation } from './operation.ts';

/** The ids after `Requires:`, up to the end of that list. */
function requiredFlows(description = ''): string[] | undefined {
  const list = /Requires:\s*([\p{L}\p{N}_.-]+(?:\s*,\s*[\p{L}\p{N}_.-]+)*)/iu.exec(description)?.[1];
  return list?.replace(/\.+$/, '').split(/\s*,\s*/);
}

export const flows = defineOperation({
  name: 'flows',
  description: "Lists the project's flows.",
  input: z.strictObject({ config: runRequestSchema.shape.config }),
  async handler(input, { cwd, emit }) {
    const { config, warnings } = await readConfig(await locateProject(cwd, input.config));
    for (const text of warnings) emit({ type: 'warning', text });
    const listed = (config.flows ?? []).map((flow, index) => ({
      id: flow.id ?? flowLabel(flow, index),
      steps: flow.steps?.length ?? 0,
      assertions: flow.assertions?.length ?? 0,
      description: flow.description,
      composable_with: requiredFlows(flow.description),
      skip: flow.skip || undefined,
      skip_reason: flow.skip ? flow.skipReason : undefined,
    }));
    return { total: listed.length, flows: listed };
  },
});
