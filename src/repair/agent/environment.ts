import { inheritedEnvironment } from '../../app/start/environment.ts';
import { isSecretName } from '../../config/variables.ts';
import type { Environment } from '../../core/context.ts';
import { DefectError } from '../../core/defect.ts';

export const AGENT_KEYS = ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN'];

export function requireAgentKey(env: Environment): void {
  if (AGENT_KEYS.some((name) => env[name]?.trim())) return;
  const hint = 'Set ANTHROPIC_API_KEY, in the environment or in .looksee/.env.';
  throw new DefectError('agent_unavailable', 'The fixing agent needs an Anthropic API key.', hint);
}

/** The caller's environment with no secret but the agent's own key, and nothing of a Claude Code that called us. */
export function agentEnvironment(env: Environment, settingsFolder: string): Environment {
  const isKept = ([name, value]: [string, string | undefined]) =>
    value && (AGENT_KEYS.includes(name) || !(isSecretName(name) || name.startsWith('CLAUDE')));
  return {
    ...Object.fromEntries(Object.entries(inheritedEnvironment(env)).filter(isKept)),
    CLAUDE_CONFIG_DIR: settingsFolder,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    CLAUDE_CODE_MAX_RETRIES: '4',
  };
}

/** For running code that an agent wrote: the flows' own secrets stay, and the keys to the model and the remote go. */
export function withoutOwnKeys(env: Environment): Environment {
  const own = [...AGENT_KEYS, 'GITHUB_TOKEN', 'GH_TOKEN'];
  return Object.fromEntries(Object.entries(env).filter(([name]) => !own.includes(name)));
}
