import type { CliCommand } from '../../command.ts';
import { ADVICE_COMMANDS } from './advice.ts';
import { agentSetupCommand } from './agent-setup.ts';
import { doctorCommand } from './doctor.ts';
import { flowsCommand } from './flows.ts';
import { hookCommand } from './hook.ts';
import { initCommand } from './init.ts';
import { installCommand } from './install.ts';
import { setupCommand } from './setup.ts';
import { validateCommand } from './validate.ts';

export const PROJECT_COMMANDS: CliCommand[] = [
  initCommand,
  setupCommand,
  agentSetupCommand,
  hookCommand,
  flowsCommand,
  validateCommand,
  doctorCommand,
  installCommand,
  ...ADVICE_COMMANDS,
];
