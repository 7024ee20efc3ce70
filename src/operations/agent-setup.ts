import path from 'node:path';
import { z } from 'zod';
import { fallbackVariables, SETTING_NAMES } from '../config/init/settings.ts';
import { locateProject } from '../config/project.ts';
import { flagName } from '../core/options.ts';
import { PROVIDERS } from '../core/providers.ts';
import { executableCommand } from '../host/executable-command.ts';
import { exists } from '../host/files.ts';
import { levelMark } from '../report/terminal/marks.ts';
import { initOperation } from './init.ts';
import { defineOperation } from './operation.ts';

export const agentSetupOperation = defineOperation({
  name: 'agent-setup',
  description: 'Tell an agent whether the project is set up, and how to set it up without questions.',
  input: z.strictObject({}),
  async handler(_, { cwd, env }) {
    const project = await locateProject(cwd);
    const command = `${executableCommand(project.root, env)} init --yes`;
    const flags = Object.entries(initOperation.input.shape).map(([option, { description }]) => [
      flagName(option),
      description,
    ]);
    const fallbacks = SETTING_NAMES.map((setting) => [flagName(setting), fallbackVariables(setting)]);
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
  command: {
    format: 'json',
    lines: ({ initialized, bootstrap }, colors) => [
      `${levelMark(initialized ? 'ok' : 'warning', colors)} The project is ${initialized ? '' : 'not '}set up.`,
      `  ${colors.cyan(bootstrap.command)}`,
      `  ${bootstrap.description}`,
    ],
  },
});
