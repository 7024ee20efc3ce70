import { type Attempt, isAccepted } from '../../core/attempt.ts';
import type { GitContext } from '../../host/git.ts';
import type { Redactor } from '../../host/redactor.ts';
import { failedAttempt } from '../attempts.ts';
import type { Retarget } from '../cheats/flow-edits.ts';
import type { Objection } from '../cheats/objection.ts';
import { findLeak, reviewChange } from '../cheats/review.ts';
import { filesBetween } from '../commits.ts';
import type { FailureToFix, FixValidation } from './failure.ts';

export interface FixJudgeOptions {
  context: GitContext;
  redactor: Redactor;
  retries: number;
  mayChangeExpectations: boolean;
  /** The failure passes at times with no fix, so one pass proves nothing. */
  isIntermittent: boolean;
}

function refusal(objections: Objection[], { mayChangeExpectations }: FixJudgeOptions): FixValidation | undefined {
  const refused = objections.filter(({ kind }) => kind === 'cheat' || !mayChangeExpectations);
  if (refused.length === 0) return undefined;
  const remedy = refused.every(({ kind }) => kind === 'expectation')
    ? 'It changes what is expected, which takes --allow-expectation-changes'
    : 'It weakens the check, which is no fix';
  const texts = refused.slice(0, 8).map(({ text }) => text);
  return { outcome: 'cheat', feedback: `${remedy}: ${texts.join('; ')}.` };
}

async function validateWithRetries(
  validate: () => Promise<FixValidation>,
  options: FixJudgeOptions,
): Promise<FixValidation> {
  const tries = [await validate()];
  const isSettled = (last: FixValidation) => isAccepted(last) && (!options.isIntermittent || !tries.every(isAccepted));
  while (tries.length <= options.retries && !isSettled(tries.at(-1) as FixValidation)) tries.push(await validate());
  const [passed, failed] = [tries.findLast(isAccepted), tries.find((one) => !isAccepted(one))];
  if (!passed || !failed) return (passed ?? failed) as FixValidation;
  return { ...passed, outcome: 'flaky', feedback: `It passed only on a retry. One run said: ${failed.feedback}` };
}

/**
 * Validates a fix by its files and by fresh runs of them; what the agent said is ignored. The first refusal ends it.
 * 1. `filesBetween`: something must have changed.
 * 2. `findLeak`: no secret is written into a file.
 * 3. `reviewChange`: the edits do not weaken the checks.
 * 4. `validateWithRetries`: the failure is gone and nothing else breaks, by `flowTrial` or `scriptTrial`.
 * 5. `trial.stillFails`: the tree without the fix still fails.
 * 6. `refusal`: the new selectors found the same elements in that run.
 */
export async function judgeFix(
  { start, trial }: FailureToFix,
  { commit, number, by, error }: Attempt & { commit: string },
  options: FixJudgeOptions,
): Promise<FixValidation> {
  const { context, redactor } = options;
  if ((await filesBetween(context, start, commit)).length === 0) {
    return failedAttempt([error, 'No file was changed, so nothing is fixed.'].filter(Boolean).join(' '));
  }
  const leak = await findLeak(context, start, commit, redactor);
  if (leak) return failedAttempt(leak);
  // The rules of healing change a selector only for the very same element.
  const { objections = [], retargets = [] as Retarget[] } =
    by === 'rule' ? {} : await reviewChange(context, start, commit, trial.checks);
  const refused = refusal(objections, options);
  if (refused) return refused;

  const validation = await validateWithRetries(() => trial.validate(commit, number, retargets), options);
  if (validation.outcome === 'success' && !options.isIntermittent && !(await trial.stillFails())) {
    return failedAttempt('The check now passes without the change too, so nothing shows that the change fixes it.');
  }
  const all = [...objections, ...(validation.objections ?? [])];
  const expectationChanges = all.length > 0 ? all.map(({ text }) => text) : undefined;
  return { ...(refusal(all, options) ?? { ...validation, expectationChanges }), runId: validation.runId };
}
