import path from 'node:path';
import { z } from 'zod';
import { fallbackVariables, SETTING_NAMES } from '../config/init/settings.ts';
import { locateProject } from '../config/project.ts';
import { PROVIDERS } from '../core/providers.ts';
import { executableCommand } from '../host/executable-command.ts';
import { exists } from '../host/files.ts';
import { init } from './init.ts';
import { defineOperation } from './operation.ts';

const flagOf = (option: string): string => `--${option.replace(/[A-Z]/g, '-$&').toLowerCase()}`;

export const agentSetup = defineOperation({
  name: 'agent-setup',
  description: 'Tells an agent whether the project is set up, and how to set it up without questions.',
  input: z.strictObject({}),
  async handler(_, { cwd, env }) {
    const project = await locateProject(cwd);
    const command = `${executableCommand(project.root, env)} init --yes`;
    const flags = Object.entries(init.input.shape).map(([option, { description }]) => [flagOf(option), description]);
    const fallbacks = SETTING_NAMES.map((setting) => [flagOf(setting), fallbackVariables(setting)]);
    const keyVariables = Object.entries(PROVIDERS).map(([name, { keyVariable }]) => [name, keyVariable]);
    return {
      initialized: await exists(project.configFile),
      agents_md_exists: await exists(path.join(project.root, 'AGENTS.md')),
      bootstrap: {
        description: 'Writes the configuration and the agent instructions. It needs no key, and is safe to repeat.',
        command,
        required_flags: { '--yes': 'Ask no questions.' },
        optional_flags: Object.fromEntries(flags) as Record<string, string>,
        env_var_fallbacks: Object.fromEntries(fallbacks) as Record<string, string[]>,
        provider_env_vars: Object.fromEntries(keyVariables) as Record<string, string>,
        examples: [command, `${command} --base-url http://localhost:5173`, `${command} --dry-run`],
      },
    };
  },
});
