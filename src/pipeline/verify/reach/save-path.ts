import { editConfig } from '../../../config/edit-config.ts';
import type { Config, Flow } from '../../../core/config.ts';
import { DefectError, toDefect } from '../../../core/defect.ts';
import type { VerifyRequest } from '../../../core/request.ts';
import { type Cell, finalAttempts } from '../../../core/run.ts';
import type { Runner } from '../../runner.ts';
import { actsOf, labelOf, type SearchPath } from './path.ts';

export type SaveFlow = VerifyRequest['saveFlow'];

/** Refuses, before anything is built, a `--save-flow` that could not work. */
export function checkSaveFlow(id: SaveFlow, config: Config, reaches: boolean): void {
  if (id && !reaches) {
    const message = '--save-flow stores a path that was tried, and none will be.';
    throw new DefectError('invalid_arguments', message, 'Add --reach.');
  }
  if (id && config.flows?.some((flow) => flow.id === id)) {
    throw new DefectError('invalid_arguments', `There is already a flow "${id}".`, 'Give --save-flow another id.');
  }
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

function flowOf(path: SearchPath, cell: Cell): Flow {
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
export async function savePath({ run, project, redactor }: Runner, asked: SaveFlow, path: SearchPath, cell: Cell) {
  const flow = flowOf(path, cell);
  if (redactor.redact(JSON.stringify(flow)) !== JSON.stringify(flow)) {
    run.warnings.push('No flow was saved: the path spells a secret out.');
    return;
  }
  let [id, isFirst] = ['', false];
  try {
    await editConfig(project, ({ flows }) => {
      id = typeof asked === 'string' ? asked : freshId(path, flows ?? []);
      isFirst = !flows?.length;
      const value = { id, ...flow };
      return [flows ? { path: ['flows', -1], value } : { path: ['flows'], value: [value] }];
    });
  } catch (error) {
    run.defects.push(toDefect(error));
    return;
  }
  run.savedFlow = id;
  const [held] = finalAttempts(cell)[0]?.held ?? [];
  if (isFirst) run.warnings.push('The project now has a flow, so `verify` plays that in place of its crawl.');
  if (held) run.warnings.push(`The saved flow will send what was held back here, such as ${held}.`);
}
