import type { CliCommand } from '../../command.ts';
import { listCommand } from './list.ts';
import { showCommand } from './show.ts';
import { statusCommand } from './status.ts';
import { universeCommand } from './universe.ts';

export const RESULT_COMMANDS: CliCommand[] = [showCommand, listCommand, statusCommand, universeCommand];
