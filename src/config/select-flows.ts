import { type Config, type Flow, flowLabel } from '../core/config.ts';
import { DefectError } from '../core/defect.ts';
import { clip, nearest } from '../core/text.ts';

export interface SelectedFlow {
  flow: Flow;
  label: string;
  place: string;
}

/** An id outranks a name; -1 if no flow has either. */
function indexOfFlow(flows: Flow[], name: string): number {
  const byId = flows.findIndex(({ id }) => id === name);
  return byId >= 0 ? byId : flows.findIndex((flow, index) => flowLabel(flow, index) === name);
}

function flowNotFound(all: SelectedFlow[], name: string): DefectError {
  const known = all.map(({ flow, label }) => flow.id ?? label);
  const hint = known.length
    ? `Did you mean "${nearest(name, known)}"? The flows are: ${clip(known.join(', '), 300)}.`
    : 'The configuration has no flows. `looksee look URL` gives the selectors to write one with.';
  return new DefectError('flow_not_found', `No flow has the id or name "${name}".`, hint);
}

/** Where in `flows` each flow that `flow` requires is; -1 for one that does not exist. */
export function requiredIndexes(flows: Flow[], { requires = [] }: Flow): number[] {
  return [requires].flat().map((name) => indexOfFlow(flows, name));
}

function named(all: SelectedFlow[], wanted: string | string[]): SelectedFlow[] {
  const flows = all.map(({ flow }) => flow);
  const find = (name: string) => all[indexOfFlow(flows, name)];
  // A name may itself hold a comma.
  const names = [wanted].flat().flatMap((name) => (find(name) ? [name] : name.split(',')));
  const given = names.map((name) => name.trim()).filter(Boolean);
  return (given.length ? given : names).map((name) => {
    const found = find(name);
    if (!found) throw flowNotFound(all, name);
    return found;
  });
}

/** The flows that `--flow` names, in its order, or else those not skipped; each comes after those that it requires. */
export function selectFlows({ flows = [] }: Config, wanted: string | string[] | undefined): SelectedFlow[] {
  const all = flows.map((flow, index) => ({ flow, label: flowLabel(flow, index), place: `flows[${index}]` }));
  const selected: SelectedFlow[] = [];
  const pulledForward = new Set<SelectedFlow>();
  const add = (one: SelectedFlow) => {
    for (const index of requiredIndexes(flows, one.flow)) {
      const required = all[index];
      if (!required || selected.includes(required)) continue;
      pulledForward.add(required);
      add(required);
    }
    selected.push(one);
  };
  for (const one of wanted === undefined ? all.filter(({ flow }) => !flow.skip) : named(all, wanted)) {
    if (!pulledForward.delete(one)) add(one);
  }
  return selected;
}
