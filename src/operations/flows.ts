import { z } from 'zod';
import { locateProject } from '../config/project.ts';
import { readConfig } from '../config/read-config.ts';
import { type Flow, flowLabel } from '../core/config.ts';
import { configOption } from '../core/options.ts';
import { oneLine, plural } from '../core/text.ts';
import { defineOperation } from './operation.ts';

/** The flow's `requires`, and the ids after `Requires:` in its description. */
function requiredFlows({ requires = [], description = '' }: Flow): string[] | undefined {
  const list = /Requires:\s*([\p{L}\p{N}_.-]+(?:\s*,\s*[\p{L}\p{N}_.-]+)*)/iu.exec(description)?.[1];
  const ids = new Set([requires, list?.replace(/\.+$/, '').split(/\s*,\s*/) ?? []].flat());
  return ids.size ? [...ids] : undefined;
}

export const flowsOperation = defineOperation({
  name: 'flows',
  description: "List the project's flows.",
  input: z.strictObject({ config: configOption }),
  route: 'GET',
  async handler(input, { cwd, emit }) {
    const { config, warnings } = await readConfig(await locateProject(cwd, input.config));
    for (const text of warnings) emit({ type: 'warning', text });
    const listed = (config.flows ?? []).map((flow, index) => ({
      id: flow.id ?? flowLabel(flow, index),
      steps: flow.steps?.length ?? 0,
      assertions: flow.assertions?.length ?? 0,
      description: flow.description,
      composable_with: requiredFlows(flow),
      skip: flow.skip || undefined,
      skip_reason: flow.skip ? flow.skipReason : undefined,
    }));
    return { total: listed.length, flows: listed };
  },
  command: {
    lines: ({ total, flows }, { bold, dim, yellow }) => [
      ...flows.flatMap(({ id, steps, assertions, description, skip, skip_reason }) => [
        `${bold(oneLine(id))}  ${dim(`${plural(steps, 'step')}, ${plural(assertions, 'assertion')}`)}`,
        ...(description ? [`  ${oneLine(description)}`] : []),
        ...(skip ? [yellow(`  skipped${skip_reason ? `: ${oneLine(skip_reason)}` : ''}`)] : []),
      ]),
      total ? dim(plural(total, 'flow')) : 'No flows. `looksee look URL` gives the selectors for one.',
    ],
  },
});
