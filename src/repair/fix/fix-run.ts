import { snapshotWorkingTree } from '../../app/snapshot.ts';
import { DefectError } from '../../core/defect.ts';
import type { FixResult } from '../../core/fix.ts';
import type { Run } from '../../core/run.ts';
import type { Services } from '../../pipeline/services.ts';
import { commitWithTree } from '../commits.ts';
import { claimFix, type FixChoices, fixFailure, openFixing } from './fixing.ts';
import { failuresOfRun } from './run-failures.ts';
import { RunRepeater } from './run-repeater.ts';

/** Fixes each failure of a stored run. */
export async function fixRun(services: Services, failed: Run, choices: FixChoices): Promise<FixResult[]> {
  if (failed.verdict === 'passed') return [];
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
  return failures.flatMap((failure) => fixes.get(failure.id) ?? []);
}
