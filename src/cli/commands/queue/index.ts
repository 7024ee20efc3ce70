import type { CliCommand } from '../../command.ts';
import { cancelCommand, waitCommand } from './follow.ts';
import { serverCommand, workerCommand } from './team.ts';

export const QUEUE_COMMANDS: CliCommand[] = [waitCommand, cancelCommand, serverCommand, workerCommand];
