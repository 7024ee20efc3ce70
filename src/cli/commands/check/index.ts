import type { CliCommand } from '../../command.ts';
import { mcpCommand, toolsCommand } from './agents.ts';
import { daemonCommand } from './daemon.ts';
import { diffCommand } from './diff.ts';
import { lookCommand } from './look.ts';
import { probeCommand } from './probe.ts';
import { runCommand } from './run.ts';
import { verifyCommand } from './verify.ts';

export const CHECK_COMMANDS: CliCommand[] = [
  runCommand,
  verifyCommand,
  diffCommand,
  lookCommand,
  probeCommand,
  daemonCommand,
  mcpCommand,
  toolsCommand,
];
