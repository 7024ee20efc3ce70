import type { Command } from 'commander';
import type { Services } from '../pipeline/services.ts';
import type { EmbeddedQueue } from '../queue/embedded.ts';
import type { Output } from '../report/terminal/output.ts';
import type { Terminal } from '../report/terminal/terminal.ts';

export interface Invocation<Options> {
  /** The parsed flags, less `--output` and `--json`. */
  options: Options;
  args: string[];
  output: Output;
  services: Services;
  terminal: Terminal;
  /** This process's own queue, where it is the daemon. */
  queue?: EmbeddedQueue;
}

// biome-ignore lint/suspicious/noExplicitAny: commander's options are untyped; each operation checks its own input
export interface CliCommand<Options = any> {
  /** The name, then any arguments, as commander writes them: `show [id]`. */
  usage: string;
  description: string;
  /** The default format. With one, the command takes `--output` and `--json`; `auto` is JSON unless at a terminal. */
  format?: 'pretty' | 'json' | 'auto';
  /** The exit code when the command throws; 2 by default. */
  errorExitCode?: number;
  flags?(command: Command): void;
  /** Resolves to the exit code. Import the operation in here, so that other commands do not load it. */
  run(invocation: Invocation<Options>): Promise<number>;
}

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export const CONFIG_FLAG = ['-c, --config <file>', 'the configuration file'] as const;
export const FLOW_FLAG = [
  '-f, --flow <ids>',
  'ids or names of flows to run, in order, with commas between',
  collect,
] as const;
export const CRITERIA_FLAG = [
  '--criteria <statement>',
  'an acceptance statement for a model to judge the screens by; it can be repeated',
  collect,
] as const;
export const VISUAL_FLAG = [
  '--visual <on|off>',
  'whether a model judges criteria, in place of visualVerification',
] as const;

/** What is no number stays text, so that the operation's message can quote it. */
export function numberFlag(text: string): number | string {
  return text.trim() && Number.isFinite(Number(text)) ? Number(text) : text;
}

export const queueFlags = (command: Command): Command =>
  command
    .option('--server', 'have a worker of the server at LOOKSEE_SERVER_URL run it')
    .option('--session <name>', 'who asks, as the dashboard shows it; LOOKSEE_SESSION by default')
    .option('--deadline <ms>', 'the time within which it must have a verdict, waiting included', numberFlag);

export const sessionOf = (flag: string | undefined, { env }: Services): string | undefined =>
  flag ?? (env.LOOKSEE_SESSION || undefined);
