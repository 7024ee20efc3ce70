import type { CliCommand } from '../../command.ts';
import { fixCommand } from './fix.ts';
import { sprintCommand } from './sprint.ts';

export const REPAIR_COMMANDS: CliCommand[] = [fixCommand, sprintCommand];
