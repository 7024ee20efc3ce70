import type { CliCommand } from '../../command.ts';
import { daemonCommand } from './daemon.ts';
import { lookCommand } from './look.ts';
import { probeCommand } from './probe.ts';
import { runCommand } from './run.ts';

export const CHECK_COMMANDS: CliCommand[] = [runCommand, lookCommand, probeCommand, daemonCommand];
