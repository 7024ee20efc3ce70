import fs from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { FailureClass, StartFailure } from '../../core/change.ts';
import type { Context, Environment } from '../../core/context.ts';
import { LIMITS } from '../../core/limits.ts';
import { unlessMissing } from '../../host/files.ts';
import { type ProcessExit, type SupervisedProcess, startSupervised } from '../../host/supervised.ts';
import type { Teardown } from '../../host/teardown.ts';
import { quoteVariables, withLocalPrograms } from './environment.ts';
import { errorLines } from './error-lines.ts';
import { classifyFailure } from './failure-class.ts';
import { OutputLog } from './output-log.ts';

export interface StartCommand {
  stage: StartFailure['stage'];
  text: string;
  cwd: string;
  env: Environment;
  /** Goes before each line in the logs, where several servers print at once. */
  prefix?: string;
  /** What a failure calls it, if not its text. */
  shown?: string;
  owner?: number;
}

export interface StartedCommand {
  process: SupervisedProcess;
  output: OutputLog;
  /** The failure that its output tells of, under a `reason` of ours where the output cannot say it. */
  failed(reason?: string, fault?: FailureClass): StartError;
}

/** Carries a failure up to `deploy`, which returns it as a value. */
export class StartError extends Error {
  constructor(readonly failure: StartFailure) {
    super(failure.lines.join('\n'));
  }
}

export function describeExit({ code, signal }: ProcessExit): string {
  return signal ? `was ended by ${signal}` : `exited with code ${code}`;
}

function prefixer(prefix = ''): (text: string) => string {
  let isAtLineStart = true;
  return (text) => {
    const marked = (isAtLineStart ? prefix : '') + text.replace(/\n(?!$)/g, `\n${prefix}`);
    isAtLineStart = text.endsWith('\n');
    return marked;
  };
}

/** Runs the commands of one side, and keeps their output. */
export class CommandRunner {
  readonly buildLog = new OutputLog();
  readonly serverLog = new OutputLog();
  readonly #ended: SupervisedProcess[] = [];
  readonly #all = new Set<SupervisedProcess>();

  constructor(
    readonly context: Context,
    readonly place: { root: string; folder: string },
    /** The variables that Looksee sets. */
    readonly ownNames: string[],
    /** Ends whatever the commands leave running. */
    readonly running: Teardown,
  ) {}

  async start(command: StartCommand, running = this.running): Promise<StartedCommand> {
    const { stage, cwd, env, prefix, owner, shown: text = command.text } = command;
    this.context.signal.throwIfAborted();
    const { root, folder } = this.place;
    if (!(await unlessMissing(fs.stat(cwd)))?.isDirectory()) {
      const lines = [`The folder ${path.relative(folder, cwd)} does not exist.`];
      throw new StartError({ stage, command: text, class: 'ambiguous', lines });
    }
    const output = new OutputLog();
    // A database's own chatter would crowd the app's out.
    const logs = { serve: [this.buildLog, this.serverLog], database: [] }[stage as string] ?? [this.buildLog];
    const withPrefix = prefixer(prefix);
    this.buildLog.add(`$ ${text}\n`);
    const process = await startSupervised({
      script: command.shown ? command.text : quoteVariables(text, this.ownNames),
      cwd,
      env: withLocalPrograms(env, root, cwd),
      keepInputOpen: stage === 'serve',
      owner,
      onOutput(piece) {
        output.add(piece);
        const marked = withPrefix(piece);
        for (const log of logs) log.add(marked);
      },
    });
    this.#all.add(process);
    running.use({ [Symbol.dispose]: () => void this.#all.delete(process) });
    running.use(process);
    const failed = (reason?: string, fault?: FailureClass) => {
      const printed = output.text();
      const lines = [...(reason ? [reason] : []), ...errorLines(printed, [folder, root])];
      if (lines.length === 0 && process.exit) lines.push(`It ${describeExit(process.exit)}, and printed nothing.`);
      return new StartError({ stage, command: text, class: fault ?? classifyFailure(printed, process.exit), lines });
    };
    return { process, output, failed };
  }

  /** Runs a command to its end, and throws a `StartError` unless it succeeds. */
  async run(command: StartCommand): Promise<void> {
    const { signal, env } = this.context;
    const limitMs = Number(env.LOOKSEE_COMMAND_TIMEOUT_MS) || LIMITS.commandMs.value;
    const { process, failed } = await this.start(command);
    const ended = new AbortController();
    const timer = sleep(Math.min(limitMs, 2 ** 31 - 1), undefined, { signal: AbortSignal.any([signal, ended.signal]) });
    const exit = await Promise.race([process.exited, timer.catch(() => undefined)]);
    ended.abort();
    signal.throwIfAborted();
    if (!exit) throw failed(`It did not finish in ${limitMs / 1000} s (LOOKSEE_COMMAND_TIMEOUT_MS).`, 'ambiguous');
    if (exit.code !== 0) throw failed();
    if (command.stage === 'migrate' || command.stage === 'seed') this.#ended.push(process);
  }

  /** The side's living processes. */
  async pids(): Promise<number[]> {
    return (await Promise.all([...this.#all].map((one) => one.members()))).flat().map(({ pid }) => pid);
  }

  /** Whether a migration or a seed has left a process behind, which may hold data. */
  async hasLeftovers(): Promise<boolean> {
    return (await Promise.all(this.#ended.map((one) => one.members()))).flat().length > 0;
  }
}
