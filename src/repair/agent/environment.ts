import { inheritedEnvironment, WITHHELD_VARIABLE } from '../../app/start/environment.ts';
import { variablesIn } from '../../config/variables.ts';
import type { Config } from '../../core/config.ts';
import type { Environment } from '../../core/context.ts';
import { DefectError } from '../../core/defect.ts';
import { isSecretName } from '../../core/secrets.ts';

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
    ENABLE_TOOL_SEARCH: 'false',
  };
}

/** For running code that an agent wrote: it gets no key to the model or the remote, unless `config` names that key. */
export function withholdingKeys(env: Environment, config: Config = {}): Environment {
  const named = variablesIn(JSON.stringify(config));
  const withheld = [...AGENT_KEYS, 'GITHUB_TOKEN', 'GH_TOKEN'].filter((name) => !named.includes(name));
  return { ...env, [WITHHELD_VARIABLE]: withheld.join(' ') };
}
