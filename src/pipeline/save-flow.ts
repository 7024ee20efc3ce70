// `--save-flow`, for the path of an exploration and for one that `verify` found.
import { editConfig } from '../config/edit-config.ts';
import type { Project } from '../config/project.ts';
import type { Config, Flow } from '../core/config.ts';
import { DefectError } from '../core/defect.ts';
import type { Redactor } from '../host/redactor.ts';

export function refuseTakenId(id: unknown, { flows }: Config): void {
  if (!id || !flows?.some((flow) => flow.id === id)) return;
  throw new DefectError('invalid_arguments', `There is already a flow "${id}".`, 'Give --save-flow another id.');
}

export const spellsSecret = (flow: Flow, redactor: Redactor): boolean =>
  redactor.redact(JSON.stringify(flow)) !== JSON.stringify(flow);

/** Appends a flow to the configuration, with `baseUrl` if that has no address. `flowFor` gets the flows there now. */
export function appendFlow(project: Project, flowFor: (others: Flow[]) => Flow, baseUrl?: string): Promise<void> {
  return editConfig(project, (current) => {
    const flow = flowFor(current.flows ?? []);
    return [
      ...(!baseUrl || current.baseUrl || current.url ? [] : [{ path: ['baseUrl'], value: baseUrl }]),
      current.flows ? { path: ['flows', -1], value: flow } : { path: ['flows'], value: [flow] },
    ];
  });
}
