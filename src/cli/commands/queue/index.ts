import type { CliCommand } from '../../command.ts';

export const QUEUE_COMMANDS: CliCommand[] = [];
