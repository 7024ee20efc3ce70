import { resolveChange } from '../../app/change.ts';
import type { Project } from '../../config/project.ts';
import type { Context } from '../../core/context.ts';
import type { Defect } from '../../core/defect.ts';
import type { VerifyRequest } from '../../core/request.ts';
import { cellVerdict, type Run } from '../../core/run.ts';
import { editsOf, isCausedByChange } from '../blame.ts';

/** Whether it is a lane's own edits that kept something from being checked. */
export async function isLaneToBlame(
  context: Context,
  project: Project,
  revisions: Pick<VerifyRequest, 'base' | 'commit'>,
  defects: Defect[],
  run?: Run,
): Promise<boolean> {
  // Once every flow has played, a missing key has cost only the judge, whatever the lane did to the configuration.
  const hasPlayed = run?.cells.length && run.cells.every((cell) => cellVerdict(run, cell) !== 'unverified');
  const suspects = defects.filter(({ code }) => !(hasPlayed && code === 'ai_key_required'));
  if (suspects.length === 0) return false;
  const change = await resolveChange({ ...context, emit() {} }, revisions);
  if (!change.base) return false;
  const edits = await editsOf(context, project, change);
  return suspects.some((defect) => isCausedByChange(defect, edits, run?.targets));
}
