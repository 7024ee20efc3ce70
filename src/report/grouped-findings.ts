import type { ChangeGroup } from '../core/change-group.ts';
import type { Finding } from '../core/finding.ts';
import { DEFAULTS } from '../core/limits.ts';
import type { Run } from '../core/run.ts';
import { plural } from '../core/text.ts';

export interface GroupedFinding extends Finding {
  group?: Omit<ChangeGroup, 'summary' | 'cells'>;
  /** The other cells that have it. */
  alsoIn?: Pick<Finding, 'flow' | 'viewport'>[];
}

/** A run's findings, with one `changed` for each cause in place of one for each cell. */
export function groupedFindings({ findings, changes = [] }: Pick<Run, 'findings' | 'changes'>): GroupedFinding[] {
  const ofCells = findings.filter(({ code }) => code === 'changed');
  const replaced = new Set<Finding>();
  const grouped = changes.flatMap(({ summary, cells, ...group }) => {
    const members = cells.flatMap((cell) =>
      ofCells.filter(({ flow, viewport = DEFAULTS.viewport.name }) => flow === cell.flow && viewport === cell.viewport),
    );
    for (const member of members) replaced.add(member);
    // It is accepted only once it is wherever it shows.
    const lead = members.find(({ accepted }) => !accepted) ?? members[0];
    const alsoIn = members.filter((one) => one !== lead).map(({ flow, viewport }) => ({ flow, viewport }));
    return lead ? [{ ...lead, summary, group, alsoIn }] : [];
  });
  const first = findings.find((one) => replaced.has(one));
  return findings.flatMap((one) => (one === first ? grouped : replaced.has(one) ? [] : [one]));
}

/** Such as `From style.css:12 (.card), on 40 screens, some at 390 px`; empty if there is nothing to add. */
export function groupLine({
  source,
  rule,
  screens = 0,
  states = [],
}: Partial<Pick<ChangeGroup, 'source' | 'rule' | 'screens' | 'states'>>): string {
  const from = source && `From ${source}${rule ? ` (${rule})` : ''}`;
  const count = screens > 1 && `${from ? 'on' : 'On'} ${plural(screens, 'screen')}`;
  const among = count && states.length > 0 && `among them ${states.slice(0, 3).join(', ')}`;
  return from || count ? `${[from, count, among].filter(Boolean).join(', ')}.` : '';
}
