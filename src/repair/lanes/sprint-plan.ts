import { unknownKeys } from '../../config/problems.ts';
import type { Context } from '../../core/context.ts';
import { DefectError } from '../../core/defect.ts';
import { type SprintTask, sprintPlanSchema } from '../../core/sprint.ts';
import { nearest } from '../../core/text.ts';
import { readUserFile } from '../json-file.ts';

const HINT = 'A plan is {"tasks": [{"id", "prompt", "criteria", "requires"}]}: see docs/lanes.md.';

function orderProblem(tasks: SprintTask[]): string | undefined {
  const ids = tasks.map(({ id }) => id);
  const twice = ids.find((id, index) => ids.indexOf(id) !== index);
  if (twice) return `two tasks have the id "${twice}".`;
  for (const { id, requires } of tasks) {
    const unknown = requires.find((other) => !ids.includes(other));
    if (unknown) return `"${id}" requires "${unknown}", which is no task: did you mean "${nearest(unknown, ids)}"?`;
  }
  let waiting = tasks;
  for (let before = -1; waiting.length !== before; ) {
    before = waiting.length;
    waiting = waiting.filter(({ requires }, _, all) => all.some(({ id }) => requires.includes(id)));
  }
  return waiting.length > 0 ? `these tasks wait for each other: ${waiting.map(({ id }) => id).join(', ')}.` : undefined;
}

export async function readPlan(file: string, { emit }: Context): Promise<SprintTask[]> {
  const { value, raw } = await readUserFile(file, sprintPlanSchema, { code: 'invalid_plan', hint: HINT });
  const problem = orderProblem(value.tasks);
  if (problem) throw new DefectError('invalid_plan', `${file}: ${problem}`, HINT);
  for (const { path, message } of unknownKeys(sprintPlanSchema, raw)) {
    emit({ type: 'warning', text: `${path.join('.')} ${message}` });
  }
  return value.tasks;
}
