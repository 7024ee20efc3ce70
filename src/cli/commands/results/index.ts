import type { CliCommand } from '../../command.ts';

export const RESULT_COMMANDS: CliCommand[] = [];
