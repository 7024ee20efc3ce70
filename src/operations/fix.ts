import { z } from 'zod';
import { locateProject } from '../config/project.ts';
import { DefectError } from '../core/defect.ts';
import { FIX_VERDICTS, type FixResult } from '../core/fix.ts';
import { fixSettingsSchema } from '../core/fix-options.ts';
import { configOption, negatedOption, option, switchOption } from '../core/options.ts';
import type { Run } from '../core/run.ts';
import { nonEmpty } from '../core/target.ts';
import { clip, oneLine } from '../core/text.ts';
import { EXIT_CODES } from '../core/verdict.ts';
import type { Services } from '../pipeline/services.ts';
import { CaseSource } from '../repair/cases/fix-cases.ts';
import type { FixObserver } from '../repair/fix/attempt-fix.ts';
import { fixRun } from '../repair/fix/fix-run.ts';
import { openFixing } from '../repair/fix/fixing.ts';
import { findRun } from '../report/find-run.ts';
import { defineOperation } from './operation.ts';

export interface FixReport {
  /** The run whose failures these are. */
  run_id?: string;
  fixes: FixResult[];
  exit_code: 0 | 1 | 2;
}

export function fixReport(fixes: FixResult[], runId?: string): FixReport {
  const verdicts = fixes.map(({ status }) => FIX_VERDICTS[status]);
  const verdict = (['failed', 'unverified'] as const).find((one) => verdicts.includes(one)) ?? 'passed';
  return { run_id: runId, fixes, exit_code: EXIT_CODES[verdict] };
}

function narrator({ emit }: Services): FixObserver['onStage'] {
  return (stage, { number, outcome, feedback = '', by }, { id }) => {
    const say = (type: 'notice' | 'progress', text: string) =>
      emit({ type, text: `${id}, attempt ${number}: ${text}` });
    if (stage === 'analyzing') say('progress', by === 'rule' ? 'healed by rule' : 'the agent is at work');
    if (stage === 'validating') say('progress', 'validating');
    if (stage === 'judged' && outcome !== 'success') say('notice', `${outcome}. ${clip(oneLine(feedback), 200)}`);
  };
}

/** The run with this id, or else the newest that a person or an agent asked for. */
async function chooseRun({ cwd }: Services, id: string | undefined, config: string | undefined): Promise<Run> {
  const { run, verfix } = await findRun(await locateProject(cwd, config), id, 'look');
  if (verfix) throw new DefectError('unsupported', 'That run was stored by Verfix.', 'Run `looksee run` first.');
  if (run.verdict !== 'unverified') return run;
  const message = `${run.id} has no failure to fix: it is unverified. ${run.defects[0]?.message ?? ''}`.trim();
  throw new DefectError('fix_failed', message, run.defects[0]?.hint ?? 'Wait for it to end.');
}

const { ai: agentSettings, git: gitSettings, fixing: attemptSettings } = fixSettingsSchema.shape;

export const fixRequestSchema = z.strictObject({
  run: nonEmpty.optional(),
  config: configOption,
  from: option(nonEmpty, 'Fix the failure-case files in this folder, in place of a run.', { value: '<dir>' }),
  watch: switchOption('With --from: go on with each new case; JSON comes one document a line.'),
  validate: option(nonEmpty, "With --from: the command that runs a case's script.", { value: '<command>' }),
  pr: negatedOption('Leave the branch local.'),
  pushSnapshot: switchOption('Push the branch even if the tree that failed has unpushed work.'),
  allowExpectationChanges: switchOption('Let a fix change an expected value.'),
  branchPrefix: gitSettings.unwrap().shape.fixBranchPrefix,
  ...agentSettings.unwrap().pick({ model: true, maxTurns: true, maxBudgetUsd: true }).shape,
  maxAttempts: attemptSettings.unwrap().shape.maxAttempts,
});

/** With `watch`, it goes on until it is interrupted, and tells `onFix` of each case. */
export const fixOperation = (onFix: (fix: FixResult) => void) =>
  defineOperation({
    name: 'fix',
    description: 'Repair the failures of a run, or failure cases, each on a branch, and open pull requests.',
    input: fixRequestSchema,
    async handler(request, services): Promise<FixReport> {
      const { run, from, watch, validate, branchPrefix, model, maxTurns, maxBudgetUsd, maxAttempts, ...rest } = request;
      if (run && from) throw new DefectError('invalid_arguments', 'A run and --from were both given.', 'Give one.');
      if (watch && !from)
        throw new DefectError('invalid_arguments', '--watch watches a folder.', 'Name it with --from.');
      const settings = {
        ai: { model, maxTurns, maxBudgetUsd },
        git: { fixBranchPrefix: branchPrefix },
        validation: { stepwrightPath: validate },
        fixing: { maxAttempts },
      };
      const choices = { ...rest, settings, onStage: narrator(services) };
      if (!from) {
        const failed = await chooseRun(services, run, choices.config);
        return fixReport(await fixRun(services, failed, choices), failed.id);
      }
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
