import type { z } from 'zod';
import type { Operation } from '../operations/operation.ts';
import type { Services } from '../pipeline/services.ts';
import type { EmbeddedQueue } from '../queue/embedded.ts';
import type { Output } from '../report/terminal/output.ts';
import type { Terminal } from '../report/terminal/terminal.ts';

export interface Invocation<Input extends z.ZodObject = z.ZodObject> {
  /** The arguments and flags as they were typed, less `--output` and `--json`. Operations check their own input. */
  options: z.input<Input>;
  output: Output;
  services: Services;
  terminal: Terminal;
  /** This process's own queue, where it is the daemon. */
  queue?: EmbeddedQueue;
}

export interface CliCommand<Input extends z.ZodObject = z.ZodObject> {
  description: string;
  /** Each field is a flag, unless `args` names it, as in `[id]`. */
  input: Input;
  args?: string;
  /** The default format. With one, the command takes `--output` and `--json`; `auto` is JSON unless at a terminal. */
  format?: 'pretty' | 'json' | 'auto';
  /** The exit code when the command throws; 2 by default. */
  errorExitCode?: number;
  /** Resolves to the exit code, or to nothing for 0. */
  run(invocation: Invocation<Input>): Promise<number> | Promise<void>;
}

export const defineCommand = <Input extends z.ZodObject>(command: CliCommand<Input>) => command as CliCommand;

/** Undefined for an operation that the command line does not offer. */
export function commandOf({ description, input, command, call }: Operation): CliCommand | undefined {
  if (!command) return undefined;
  const { args, format = 'pretty', lines, exitCode } = command;
  const run: CliCommand['run'] = async ({ options, output, services }) => {
    const result = await call(options, services);
    output.answer(result, (colors) => lines(result, colors));
    return exitCode?.(result) ?? (result as { exit_code?: number }).exit_code ?? 0;
  };
  return { description, input, args, format, run };
}
