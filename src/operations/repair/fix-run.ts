import { snapshotWorkingTree } from '../../app/snapshot.ts';
import { locateProject } from '../../config/project.ts';
import { DefectError } from '../../core/defect.ts';
import type { FixResult } from '../../core/fix.ts';
import type { Run } from '../../core/run.ts';
import type { Services } from '../../pipeline/services.ts';
import { commitWithTree } from '../../repair/commits.ts';
import { failuresOfRun } from '../../repair/fix/run-failures.ts';
import { RunRepeater } from '../../repair/fix/run-repeater.ts';
import { findRun, finishedRuns } from '../find-run.ts';
import { claimFix, type FixChoices, fixFailure, openFixing } from './fixing.ts';

/** The run with this id, or else the newest that a person or an agent asked for. */
async function chooseRun({ cwd }: Services, id: string | undefined, config: string | undefined): Promise<Run> {
  const project = await locateProject(cwd, config);
  for await (const { run } of id ? [await findRun(project, id)] : finishedRuns(project)) {
    if (!run) throw new DefectError('unsupported', 'That run was stored by Verfix.', 'Run `looksee run` first.');
    if (!id && run.kind === 'look') continue;
    if (run.verdict !== 'unverified') return run;
    const message = `${run.id} has no failure to fix: it is unverified. ${run.defects[0]?.message ?? ''}`.trim();
    throw new DefectError('fix_failed', message, run.defects[0]?.hint ?? 'Wait for it to end.');
  }
  throw new DefectError('artifact_not_found', 'No finished run is stored in this project.', 'Run a check first.');
}

/** Fixes each failure of a stored run. */
export async function fixRun(
  services: Services,
  id: string | undefined,
  choices: FixChoices,
): Promise<{ runId: string; fixes: FixResult[] }> {
  const failed = await chooseRun(services, id, choices.config);
  if (failed.verdict === 'passed') return { runId: failed.id, fixes: [] };
  const fixing = await openFixing(services, { ...choices, config: choices.config ?? failed.request?.config });
  const { context, repository, project, verify } = fixing;
  const start =
    failed.targets?.find(({ side }) => side === 'head')?.revision?.commit ??
    (await commitWithTree(
      context,
      failed.tree ?? (await snapshotWorkingTree(context, repository)),
      new Date(failed.createdAt),
    ));
  const failures = await failuresOfRun(
    new RunRepeater({ services: context, project, repository, verify, failed, start }),
  );
  if (failures.length === 0) {
    throw new DefectError(
      'fix_failed',
      `${failed.id} failed only for its source edits.`,
      'That is for a person to settle.',
    );
  }
  const fixes = new Map<string, FixResult>();
  for (const failure of failures) {
    if (fixes.get(failure.id)?.branch) continue;
    await using _claim = await claimFix(fixing, failure.id);
    services.emit({ type: 'progress', text: `Reproducing ${failure.title}` });
    const { alsoFixes = [], ...result } = await fixFailure(fixing, failure);
    fixes.set(failure.id, result);
    // One fault often fails several flows, and gets one pull request.
    for (const { id: other, title } of failures.filter(
      (one) => alsoFixes.includes(one.id) && !fixes.get(one.id)?.branch,
    )) {
      const message = `The fix of ${failure.id} mends this too.`;
      fixes.set(other, { ...result, id: other, failure: title, attempts: 0, cost_usd: undefined, message });
    }
  }
  return { runId: failed.id, fixes: failures.flatMap((failure) => fixes.get(failure.id) ?? []) };
}
