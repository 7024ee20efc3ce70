import { resolveChange } from '../../app/change.ts';
import type { Project } from '../../config/project.ts';
import type { Context } from '../../core/context.ts';
import type { Defect } from '../../core/defect.ts';
import type { VerifyRequest } from '../../core/request.ts';
import type { Run } from '../../core/run.ts';
import { editsOf, isCausedByChange } from '../hook/blame.ts';

/** Whether it is a lane's own edits that kept something from being checked. */
export async function isLaneToBlame(
  context: Context,
  project: Project,
  revisions: Pick<VerifyRequest, 'base' | 'commit'>,
  defects: Defect[],
  run?: Run,
): Promise<boolean> {
  if (defects.length === 0) return false;
  const change = await resolveChange({ ...context, emit() {} }, revisions);
  if (!change.base) return false;
  const edits = await editsOf(context, project, change);
  return defects.some((defect) => isCausedByChange(defect, edits, run?.targets));
}
