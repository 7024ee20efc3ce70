import { z } from 'zod';
import { snapshotWorkingTree } from '../../app/snapshot.ts';
import { locateProject } from '../../config/project.ts';
import { DefectError } from '../../core/defect.ts';
import type { FixResult } from '../../core/fix.ts';
import { fixSettingsSchema } from '../../core/fix-options.ts';
import type { Run } from '../../core/run.ts';
import { nonEmpty } from '../../core/target.ts';
import { clip, oneLine } from '../../core/text.ts';
import { EXIT_CODES } from '../../core/verdict.ts';
import type { Services } from '../../pipeline/services.ts';
import { commitWithTree } from '../../repair/commits.ts';
import { FlowBench } from '../../repair/fix/flow-bench.ts';
import type { Observer } from '../../repair/fix/mend.ts';
import { FIX_SESSION } from '../../repair/fix/play-flows.ts';
import { failuresOfRun } from '../../repair/fix/run-failures.ts';
import { findRun, finishedRuns } from '../find-run.ts';
import { defineOperation } from '../operation.ts';
import { CaseSource } from './fix-cases.ts';
import { type FixChoices, fixFailure, openFixing } from './fixing.ts';

export interface FixReport {
  /** The run whose failures these are. */
  run_id?: string;
  fixes: FixResult[];
  exit_code: 0 | 1 | 2;
}

export function fixReport(fixes: FixResult[], runId?: string): FixReport {
  const has = (...statuses: FixResult['status'][]) => fixes.some(({ status }) => statuses.includes(status));
  const verdict = has('unfixable', 'flaky') ? 'failed' : has('unverified', 'not_reproduced') ? 'unverified' : 'passed';
  return { run_id: runId, fixes, exit_code: EXIT_CODES[verdict] };
}

/** The run with this id, or else the newest that a person or an agent asked for. */
async function chooseRun({ cwd }: Services, id: string | undefined, config: string | undefined): Promise<Run> {
  const project = await locateProject(cwd, config);
  for await (const { run } of id ? [await findRun(project, id)] : finishedRuns(project)) {
    if (!run) throw new DefectError('unsupported', 'That run was stored by Verfix.', 'Run `looksee run` first.');
    const isOwn = run.origin?.session === FIX_SESSION || run.origin?.session?.startsWith('sprint ');
    if (!id && (isOwn || run.kind === 'look')) continue;
    if (run.verdict !== 'unverified') return run;
    const message = `${run.id} has no failure to fix: it is unverified. ${run.defects[0]?.message ?? ''}`.trim();
    throw new DefectError('fix_failed', message, run.defects[0]?.hint ?? 'Wait for it to end.');
  }
  throw new DefectError('artifact_not_found', 'No finished run is stored in this project.', 'Run a check first.');
}

async function fixRun(services: Services, id: string | undefined, choices: FixChoices): Promise<FixReport> {
  const failed = await chooseRun(services, id, choices.config);
  if (failed.verdict === 'passed') return fixReport([], failed.id);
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
    new FlowBench({ services: context, project, repository, verify, failed, start }),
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
  return fixReport(
    failures.flatMap((failure) => fixes.get(failure.id) ?? []),
    failed.id,
  );
}

function narrator({ emit }: Services): Observer['onStage'] {
  return (stage, { number, outcome, feedback = '', by }, { id }) => {
    const say = (type: 'notice' | 'progress', text: string) =>
      emit({ type, text: `${id}, attempt ${number}: ${text}` });
    if (stage === 'analyzing') say('progress', by === 'rule' ? 'healed by rule' : 'the agent is at work');
    if (stage === 'validating') say('progress', 'validating');
    if (stage === 'ruled' && outcome !== 'success') say('notice', `${outcome}. ${clip(oneLine(feedback), 200)}`);
  };
}

const fixRequestSchema = z.strictObject({
  run: nonEmpty.optional(),
  from: nonEmpty.optional(),
  watch: z.boolean().optional(),
  config: nonEmpty.optional(),
  pr: z.boolean().optional(),
  pushSnapshot: z.boolean().optional(),
  allowExpectationChanges: z.boolean().optional(),
  ...fixSettingsSchema.shape,
});

/** With `watch`, it goes on until it is interrupted, and tells `onFix` of each case. */
export const fixOperation = (onFix: (fix: FixResult) => void) =>
  defineOperation({
    name: 'fix',
    description: 'Repair the failures of a run, or failure cases, each on a branch, and open pull requests.',
    input: fixRequestSchema,
    async handler({ run, from, watch, ai, git, github, validation, fixing, ...rest }, services): Promise<FixReport> {
      if (run && from) throw new DefectError('invalid_arguments', 'A run and --from were both given.', 'Give one.');
      if (watch && !from)
        throw new DefectError('invalid_arguments', '--watch watches a folder.', 'Name it with --from.');
      const choices = { ...rest, settings: { ai, git, github, validation, fixing }, onStage: narrator(services) };
      if (!from) return fixRun(services, run, choices);
      const source = new CaseSource(await openFixing(services, choices), from);
      const fixes: FixResult[] = [];
      for await (const fix of source.drain()) watch ? onFix(fix) : fixes.push(fix);
      if (!watch) return fixReport(fixes);
      services.emit({ type: 'notice', text: `Watching ${from} for failure cases. Ctrl-C ends it.` });
      try {
        for await (const fix of source.watch({ ref: true })) onFix(fix);
      } catch (error) {
        if (!services.signal.aborted) throw error;
      }
      return fixReport(fixes);
    },
  });
