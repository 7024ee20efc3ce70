import type { Config, Flow } from '../../../core/config.ts';
import { DefectError, toDefect } from '../../../core/defect.ts';
import type { VerifyRequest } from '../../../core/request.ts';
import { type Cell, finalAttempts } from '../../../core/run.ts';
import type { Step } from '../../../core/steps.ts';
import type { Runner, StepResult } from '../../runner.ts';
import { appendFlow, refuseTakenId, spellsSecret } from '../../save-flow.ts';
import { actsOf, assertionsOf, labelOf, type SearchPath } from './path.ts';

export type SaveFlow = VerifyRequest['saveFlow'];

/** Refuses, before anything is built, a `--save-flow` that could not work. */
export function checkSaveFlow(id: SaveFlow, config: Config, reaches: boolean): void {
  if (id && !reaches) {
    const message = '--save-flow stores a path that was tried, and none will be.';
    throw new DefectError('invalid_arguments', message, 'Add --reach.');
  }
  refuseTakenId(id, config);
}

/** An id from the name of the path's last control, which no flow has yet. */
function freshId({ start, moves }: SearchPath, flows: Flow[]): string {
  const name = moves.at(-1)?.control.name ?? start.label;
  const stem =
    name
      .toLowerCase()
      .match(/[a-z\d]+/g)
      ?.slice(0, 4)
      .join('-') ?? 'reached';
  let id = stem;
  for (let count = 2; flows.some((flow) => (flow.id ?? flow.name) === id); count++) id = `${stem}-${count}`;
  return id;
}

function flowToSave(path: SearchPath, cell: Cell, signIn: Step[]): Flow {
  const { steps, mocks, dialog } = path.start;
  const useState = signIn.length > 0 ? undefined : path.start.useState;
  const isSkipped = (_: Step, at: number) => finalAttempts(cell)[0]?.steps[at]?.status === 'skipped';
  const own = [...steps, ...actsOf(path).map(({ step }) => step)].filter((step, at) => !isSkipped(step, at));
  // An error that the base has too would keep the flow red once the change is mended.
  const isClean = !finalAttempts(cell, 'base')[0]?.console.some(({ type }) => type === 'error');
  return {
    description: labelOf(path).replaceAll('${', '{'),
    mode: 'strict',
    clearState: useState ? undefined : true,
    useState,
    mocks,
    dialog,
    steps: [...signIn, ...own],
    assertions: [...assertionsOf(path), ...(isClean ? [{ type: 'no_console_errors' as const }] : [])],
  };
}

/** Stores a path as a strict flow, after the steps that `signIn` for it. What goes wrong with that leaves the file, and the run's findings, as they are. */
export async function savePath(
  runner: Runner,
  asked: SaveFlow,
  path: SearchPath,
  cell: Cell,
  signIn: Step[],
): Promise<StepResult> {
  const flow = flowToSave(path, cell, signIn);
  if (spellsSecret(flow, runner.redactor)) return { warnings: ['No flow was saved: the path spells a secret out.'] };
  let id = '';
  const warnings: string[] = [];
  try {
    await appendFlow(runner.project, (others) => {
      id = typeof asked === 'string' ? asked : freshId(path, others);
      return { id, ...flow };
    });
  } catch (error) {
    return { defects: [toDefect(error)] };
  }
  const [held] = finalAttempts(cell)[0]?.held ?? [];
  if (held) warnings.push(`The saved flow will send what was held back here, such as ${held}.`);
  return { savedFlow: id, warnings };
}
