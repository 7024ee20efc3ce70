import type { CliCommand } from '../../command.ts';

export const PROJECT_COMMANDS: CliCommand[] = [];
