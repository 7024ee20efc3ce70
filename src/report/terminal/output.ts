import picocolors from 'picocolors';
import type { Environment } from '../../core/context.ts';
import type { Defect } from '../../core/defect.ts';
import { refusalOf } from '../../core/verdict.ts';
import type { OutputStream, Terminal } from './terminal.ts';

export type Colors = ReturnType<typeof picocolors.createColors>;

export function colorsFor({ isTTY }: OutputStream, env: Environment): Colors {
  const forced = env.FORCE_COLOR !== undefined && env.FORCE_COLOR !== '0';
  return picocolors.createColors(!env.NO_COLOR && (forced || (isTTY && env.TERM !== 'dumb')));
}

/** Writes a command's answer in the format that was asked for. */
export class Output {
  readonly colors: Colors;
  readonly isJson: boolean;
  readonly #terminal: Terminal;

  constructor(terminal: Terminal, isJson: boolean) {
    this.#terminal = terminal;
    this.isJson = isJson;
    this.colors = colorsFor(terminal.stdout, terminal.env);
  }

  /** Prints the document as JSON, or else the lines that `pretty` makes. Page text in those must be `plainText`. */
  answer(document: unknown, pretty: (colors: Colors) => string[]): void {
    const { stdout } = this.#terminal;
    // Agents pay for white space, and people need it.
    if (this.isJson) stdout.write(`${JSON.stringify(document, null, stdout.isTTY ? 2 : undefined)}\n`);
    else this.lines(pretty(this.colors));
  }

  lines(lines: string[]): void {
    this.#terminal.stdout.write(`${lines.join('\n')}\n`);
  }

  /** Says why the command could do nothing. */
  refuse(defect: Defect, exitCode?: number, more?: object): void {
    const refusal = refusalOf(defect, exitCode);
    const { stderr, env } = this.#terminal;
    const { red, dim } = colorsFor(stderr, env);
    if (this.isJson) this.answer({ ...refusal, ...more }, () => []);
    else stderr.write(`${red('✗')} ${refusal.message}\n  ${dim(refusal.hint)}\n`);
  }
}
