import type { CliCommand } from '../../command.ts';

export const DASHBOARD_COMMANDS: CliCommand[] = [];
