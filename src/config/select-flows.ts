import { type Config, type Flow, flowLabel } from '../core/config.ts';
import { DefectError } from '../core/defect.ts';
import { clip, nearest } from '../core/text.ts';

export interface SelectedFlow {
  flow: Flow;
  label: string;
  place: string;
}

function findFlow(all: SelectedFlow[], name: string): SelectedFlow | undefined {
  return all.find(({ flow }) => flow.id === name) ?? all.find(({ label }) => label === name);
}

function flowNotFound(all: SelectedFlow[], name: string): DefectError {
  const known = all.map(({ flow, label }) => flow.id ?? label);
  const hint = known.length
    ? `Did you mean "${nearest(name, known)}"? The flows are: ${clip(known.join(', '), 300)}.`
    : 'The configuration has no flows. `looksee look URL` gives the selectors to write one with.';
  return new DefectError('flow_not_found', `No flow has the id or name "${name}".`, hint);
}

/** The flows that `--flow` names, in its order; without it, those that are not skipped. */
export function selectFlows({ flows = [] }: Config, wanted: string | string[] | undefined): SelectedFlow[] {
  const all = flows.map((flow, index) => ({ flow, label: flowLabel(flow, index), place: `flows[${index}]` }));
  if (wanted === undefined) return all.filter(({ flow }) => !flow.skip);
  // A name may itself hold a comma.
  const names = [wanted].flat().flatMap((name) => (findFlow(all, name) ? [name] : name.split(',')));
  const given = names.map((name) => name.trim()).filter(Boolean);
  return (given.length ? given : names).map((name) => {
    const found = findFlow(all, name);
    if (!found) throw flowNotFound(all, name);
    return found;
  });
}
