import { DefectError } from '../../core/defect.ts';
import { isMerged, type Sprint, type SprintReport, sprintReport } from '../../core/sprint.ts';
import { clip } from '../../core/text.ts';
import type { SprintStore } from '../../store/sprints.ts';
import type { RunState } from './run-row.ts';

export interface SprintRow extends Pick<Sprint, 'id' | 'plan' | 'branch'> {
  state: RunState;
  created_at: string;
  lanes: number;
  merged: number;
}

export interface SprintDetail {
  row: SprintRow;
  sprint: Sprint;
  report: SprintReport;
}

function sprintRow(sprint: Sprint): SprintRow {
  const { id, plan, branch, status, createdAt, lanes } = sprint;
  const state = status === 'done' ? sprintReport(sprint).verdict : status;
  return { id, plan, branch, state, created_at: createdAt, lanes: lanes.length, merged: lanes.filter(isMerged).length };
}

export async function listSprints(store: SprintStore): Promise<SprintRow[]> {
  return (await store.list()).map(sprintRow);
}

export async function sprintDetail(store: SprintStore, id: string): Promise<SprintDetail> {
  const sprint = await store.read(id);
  if (sprint) return { row: sprintRow(sprint), sprint, report: sprintReport(sprint) };
  throw new DefectError(
    'artifact_not_found',
    `No sprint has the id "${clip(id, 80)}".`,
    'It may be of another project.',
  );
}
