import type { CliCommand } from '../command.ts';
import { CHECK_COMMANDS } from './check/index.ts';
import { PROJECT_COMMANDS } from './project/index.ts';
import { RESULT_COMMANDS } from './results/index.ts';

export const COMMANDS: CliCommand[] = [...CHECK_COMMANDS, ...RESULT_COMMANDS, ...PROJECT_COMMANDS];
