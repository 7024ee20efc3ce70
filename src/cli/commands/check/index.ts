import type { CliCommand } from '../../command.ts';
import { lookCommand } from './look.ts';
import { probeCommand } from './probe.ts';
import { runCommand } from './run.ts';

export const CHECK_COMMANDS: CliCommand[] = [runCommand, lookCommand, probeCommand];
