import type { CliCommand } from '../command.ts';
import { CHECK_COMMANDS } from './check/index.ts';
import { DASHBOARD_COMMANDS } from './dashboard/index.ts';
import { PROJECT_COMMANDS } from './project/index.ts';
import { QUEUE_COMMANDS } from './queue/index.ts';
import { REPAIR_COMMANDS } from './repair/index.ts';
import { RESULT_COMMANDS } from './results/index.ts';

export const COMMANDS: CliCommand[] = [
  ...CHECK_COMMANDS,
  ...RESULT_COMMANDS,
  ...QUEUE_COMMANDS,
  ...DASHBOARD_COMMANDS,
  ...REPAIR_COMMANDS,
  ...PROJECT_COMMANDS,
];
