import type { Config, Flow } from '../../../core/config.ts';
import { DefectError, toDefect } from '../../../core/defect.ts';
import type { VerifyRequest } from '../../../core/request.ts';
import { type Cell, finalAttempts } from '../../../core/run.ts';
import type { Runner, StepResult } from '../../runner.ts';
import { appendFlow, refuseTakenId, spellsSecret } from '../../save-flow.ts';
import { actsOf, labelOf, type SearchPath } from './path.ts';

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

function flowToSave(path: SearchPath, cell: Cell): Flow {
  const { steps, useState, mocks, dialog } = path.start;
  // An error that the base has too would keep the flow red once the change is mended.
  const isClean = !finalAttempts(cell, 'base')[0]?.console.some(({ type }) => type === 'error');
  return {
    description: labelOf(path).replaceAll('${', '{'),
    mode: 'strict',
    clearState: useState ? undefined : true,
    useState,
    mocks,
    dialog,
    steps: [...steps, ...actsOf(path).map(({ step }) => step)],
    assertions: [{ type: 'page_loaded' }, ...(isClean ? [{ type: 'no_console_errors' as const }] : [])],
  };
}

/** Stores a path as a strict flow. What goes wrong with that leaves the file, and the run's findings, as they are. */
export async function savePath(runner: Runner, asked: SaveFlow, path: SearchPath, cell: Cell): Promise<StepResult> {
  const flow = flowToSave(path, cell);
  if (spellsSecret(flow, runner.redactor)) return { warnings: ['No flow was saved: the path spells a secret out.'] };
  let id = '';
  const warnings: string[] = [];
  try {
    await appendFlow(runner.project, (others) => {
      id = typeof asked === 'string' ? asked : freshId(path, others);
      if (others.length === 0)
        warnings.push('The project now has a flow, so `verify` plays that in place of its crawl.');
      return { id, ...flow };
    });
  } catch (error) {
    return { defects: [toDefect(error)] };
  }
  const [held] = finalAttempts(cell)[0]?.held ?? [];
  if (held) warnings.push(`The saved flow will send what was held back here, such as ${held}.`);
  return { savedFlow: id, warnings };
}
