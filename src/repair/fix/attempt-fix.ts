import path from 'node:path';
import type { SourceRepository } from '../../app/repository.ts';
import type { Attempt } from '../../core/attempt.ts';
import type { Context } from '../../core/context.ts';
import type { FixRecord } from '../../core/fix.ts';
import { FIX_DEFAULTS, type FixSettings } from '../../core/fix-options.ts';
import { writeWhole } from '../../host/files.ts';
import type { Redactor } from '../../host/redactor.ts';
import type { FixStore } from '../../store/fixes.ts';
import { claudeAgent, type FixingAgent } from '../agent/claude.ts';
import type { AgentEvent } from '../agent/events.ts';
import { type AttemptLoop, mayGoOn, newAttempt, runAttempts } from '../attempts.ts';
import { diffBetween } from '../commits.ts';
import type { Worktree } from '../worktree.ts';
import type { FailureToFix } from './failure.ts';
import { judgeFix } from './judge.ts';
import { accountIn, fixingPrompt, fixingRules, type PreviousAttempt } from './prompt.ts';

export type FixStage = 'start' | 'analyzing' | 'fixing' | 'validating' | 'judged';

export interface FixObserver {
  onStage?(stage: FixStage, attempt: Attempt, failure: FailureToFix): void;
  onAgent?(event: AgentEvent): void;
}

/** What all the fixes of one command share. */
export interface FixContext extends FixObserver {
  context: Context;
  repository: SourceRepository;
  store: FixStore;
  settings: FixSettings;
  redactor: Redactor;
  mayChangeExpectations: boolean;
  /** Another folder from which the Agent SDK may be found. */
  home?: string;
}

export function capsOf({
  ai = {},
  fixing = {},
}: FixSettings): Pick<AttemptLoop, 'maxAttempts' | 'cooldownMs' | 'caps'> {
  return {
    maxAttempts: fixing.maxAttempts ?? FIX_DEFAULTS.maxAttempts,
    cooldownMs: fixing.cooldownMs ?? FIX_DEFAULTS.cooldownMs,
    caps: {
      turns: ai.maxTurns ?? FIX_DEFAULTS.maxTurns,
      durationMs: ai.timeout ?? FIX_DEFAULTS.agentTimeoutMs,
      costUsd: ai.maxBudgetUsd ?? FIX_DEFAULTS.maxBudgetUsd,
    },
  };
}

function previousAttempts({ context }: FixContext, { start, attempts }: FixRecord): Promise<PreviousAttempt[]> {
  const told = attempts
    .filter(({ outcome }) => outcome)
    .map(async ({ analysis, summary, commit = start, outcome, feedback }) => ({
      analysis: analysis?.explanation ?? '',
      fix: `${summary ?? ''}\n${await diffBetween(context, start, commit).catch(() => '')}`,
      result: `Reverted (${outcome}). ${feedback}`,
    }));
  return Promise.all(told);
}

/** Reproduces a failure and tries to fix it, adding to the record. False if it does not fail any more. */
export async function attemptFix(
  fixing: FixContext,
  failure: FailureToFix,
  record: FixRecord,
  worktree: Worktree,
): Promise<boolean> {
  const { context, settings, store, redactor, mayChangeExpectations } = fixing;
  const { start, trial, failureCase, artifacts } = failure;
  const { attempts } = record;
  if (!mayGoOn({ attempts, ...capsOf(settings) })) return true;
  const retries = settings.fixing?.maxRetriesPerAttempt ?? settings.validation?.retries ?? FIX_DEFAULTS.retries;
  let passes = 0;
  while (!(await trial.reproduces(passes))) if (++passes > retries) return false;
  const isIntermittent = passes > 0 || Boolean(failure.isIntermittent);

  const told = new Set<string>();
  const tell = (stage: FixStage, attempt: Attempt) => {
    if (!told.has(`${stage} ${attempt.number}`)) fixing.onStage?.(stage, attempt, failure);
    told.add(`${stage} ${attempt.number}`);
  };
  const keepScreen = async (name: string, picture?: Buffer) =>
    picture && writeWhole(path.join(store.folder(record.id), name), picture);
  await keepScreen('before.png', artifacts.screenshot);

  await worktree.open(start);
  if (attempts.length === 0 && trial.heal) {
    await worktree.reset(start);
    const summary = await trial.heal(worktree);
    const analysis = { causeType: 'selector_changed', explanation: 'An element has a new selector.' } as const;
    if (summary) attempts.push({ ...newAttempt([], 'rule'), analysis, summary, commit: await worktree.capture(start) });
  }

  let agent: FixingAgent | undefined;
  await runAttempts({
    attempts,
    ...capsOf(settings),
    signal: context.signal,
    save: () => store.write(record),
    prepare: () => worktree.reset(start),
    capture: () => worktree.capture(start),
    async work(attempt, budget) {
      const model = settings.ai?.model ?? FIX_DEFAULTS.model;
      agent ??= await claudeAgent({ ...context, folders: [context.cwd, fixing.home ?? context.cwd], model, redactor });
      tell('start', attempt);
      tell('analyzing', attempt);
      const prompt = fixingPrompt(failureCase, artifacts, await previousAttempts(fixing, record), redactor);
      const resumed =
        attempt.turns > 0 && 'This attempt was interrupted. Its edits so far are still there: see `git diff`.';
      const { text, error } = await agent({
        ...worktree.place,
        rules: fixingRules(mayChangeExpectations),
        prompt: [prompt, trial.brief(), resumed].filter(Boolean).join('\n\n'),
        screenshot: artifacts.screenshot,
        budget,
        onEvent(event) {
          if (event[0] === 'agent:edit') tell('fixing', attempt);
          fixing.onAgent?.(event);
        },
      });
      return { ...accountIn(text), error };
    },
    async judge(attempt) {
      for (const stage of ['start', 'analyzing', 'fixing', 'validating'] as const) tell(stage, attempt);
      const standards = { context, redactor, retries, mayChangeExpectations, isIntermittent };
      const { screenshot, objections: _, ...result } = await judgeFix(failure, attempt, standards);
      await keepScreen('after.png', screenshot);
      return redactor.redactData(result);
    },
    onJudged: (attempt) => tell('judged', attempt),
  });
  return true;
}
