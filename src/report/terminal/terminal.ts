import type { Environment } from '../../core/context.ts';

export interface OutputStream {
  isTTY: boolean;
  write(text: string): void;
}

/** One invocation of the command line. */
export interface Terminal {
  args: string[];
  cwd: string;
  env: Environment;
  stdout: OutputStream;
  stderr: OutputStream;
  /** Whether a person can answer questions. */
  interactive: boolean;
  signal: AbortSignal;
  /** Is told before each step that may write. */
  beforeInput?(): void;
}
