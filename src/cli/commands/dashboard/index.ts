import type { CliCommand } from '../../command.ts';
import { uiCommand } from './ui.ts';

export const DASHBOARD_COMMANDS: CliCommand[] = [uiCommand];
