import type { CliCommand } from '../../command.ts';

export const REPAIR_COMMANDS: CliCommand[] = [];
