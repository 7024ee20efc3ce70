import type { CliCommand } from '../../command.ts';

export const CHECK_COMMANDS: CliCommand[] = [];
