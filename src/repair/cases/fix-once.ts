import { z } from 'zod';
import { checkInput } from '../../config/check-input.ts';
import type { Environment } from '../../core/context.ts';
import { type FailureArtifacts, type FailureCase, failureCaseSchema } from '../../core/failure-case.ts';
import { type AgentSettings, agentSettingsSchema, FIX_DEFAULTS } from '../../core/fix-options.ts';
import { environmentRedactor } from '../../host/redactor.ts';
import { claudeAgent } from '../agent/claude.ts';
import type { AgentEvent } from '../agent/events.ts';
import { capsOf } from '../fix/attempt-fix.ts';
import { accountIn, fixingPrompt, fixingRules, type PreviousAttempt } from '../fix/prompt.ts';

export interface FixOnceRequest {
  failureCase: FailureCase;
  previous: PreviousAttempt[];
  artifacts: FailureArtifacts;
  settings: AgentSettings;
}

const checked = z.object({ failureCase: failureCaseSchema, settings: agentSettingsSchema });

/** One conversation with the fixing agent, in the folder itself. `home` is another place to look for the SDK. */
export async function fixOnce(
  request: FixOnceRequest,
  { cwd, env, home }: { cwd: string; env: Environment; home: string },
  onEvent: (event: AgentEvent) => void,
) {
  const { failureCase, settings } = checkInput('fix', checked, request);
  const redactor = environmentRedactor(env);
  const model = settings.model ?? FIX_DEFAULTS.model;
  const agent = await claudeAgent({ folders: [cwd, home], env, signal: new AbortController().signal, model, redactor });
  const conversation = await agent({
    root: cwd,
    cwd,
    rules: fixingRules(false),
    prompt: fixingPrompt(failureCase, request.artifacts, request.previous, redactor),
    screenshot: request.artifacts.screenshot,
    budget: { ...capsOf({ ai: settings }).caps, spend() {} },
    onEvent,
  });
  return { ...conversation, account: accountIn(conversation.text) };
}
